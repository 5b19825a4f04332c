import { isRecord, oneLine } from "../../internal/index.js";
import type { AgentTool, ToolContext } from "../../runtime/index.js";
import { perSession } from "../commands/per-session.js";
import { defineTool } from "../define-tool.js";
import { toolOutcome } from "../tool-outcome.js";

/** One step of a plan. A `todo` result's `details` are `{ todos: TodoItem[] }`. */
export type TodoItem = {
  readonly content: string;
  readonly status: "pending" | "in_progress" | "completed";
};

const MARKS = { pending: "[ ]", in_progress: "[>]", completed: "[x]" } as const;

function isItem(value: unknown): value is TodoItem {
  if (!isRecord(value)) return false;
  return typeof value.content === "string" && Object.hasOwn(MARKS, String(value.status));
}

/** The latest plan on the session's active branch, or nothing if the branch cannot be read. */
function recordedPlan(context: ToolContext): readonly TodoItem[] | undefined {
  const results = context.pastResults?.();
  if (!results) return undefined;
  for (const { toolName, details } of results.toReversed()) {
    if (toolName !== "todo" || !isRecord(details)) continue;
    if (Array.isArray(details.todos) && details.todos.every(isItem)) return details.todos;
  }
  return [];
}

function render(todos: readonly TodoItem[]): string {
  if (todos.length === 0) return "The plan is empty.";
  const done = todos.filter((item) => item.status === "completed").length;
  const lines = todos.map((item) => `${MARKS[item.status]} ${oneLine(item.content)}`);
  return `${done} of ${todos.length} done\n${lines.join("\n")}`;
}

/** The `todo` tool. The plan lives in its results, so it survives resume and follows forks. */
export function createTodoTool(): AgentTool {
  const memoryOf = perSession<{ todos: readonly TodoItem[] }>(() => ({ todos: [] }));

  return defineTool<{ todos?: readonly TodoItem[] }>({
    name: "todo",
    description:
      "Keep a plan for work of several steps. Pass the whole list to replace the plan, or nothing " +
      "to read it. Keep one step in_progress, and mark each completed as soon as it is.",
    parameters: {
      type: "object",
      properties: {
        todos: {
          type: "array",
          maxItems: 100,
          items: {
            type: "object",
            properties: {
              content: { type: "string", minLength: 1, maxLength: 500 },
              status: { type: "string", enum: Object.keys(MARKS) },
            },
            required: ["content", "status"],
          },
        },
      },
      // Closed, or a plan under another key would be taken for a request to read.
      additionalProperties: false,
    },
    // It changes nothing outside the transcript, so it needs no approval and can be run again.
    readOnly: true,
    execute(args, context) {
      const memory = memoryOf(context);
      if (!args.todos) return render(recordedPlan(context) ?? memory.todos);
      memory.todos = args.todos.map(({ content, status }) => ({ content, status }));
      return toolOutcome({ content: render(memory.todos), details: { todos: memory.todos } });
    },
  });
}
