import { expect, it } from "vitest";
import { createTodoTool } from "../../../src/capabilities/todo/index.js";
import type { ToolResultMessage } from "../../../src/gateway/index.js";
import { toolSession } from "../commands/support.js";

const plan = [
  { content: "Find the bug", status: "completed" },
  { content: "Fix it", status: "in_progress" },
];
const shown = "1 of 2 done\n[x] Find the bug\n[>] Fix it";

const stored = (details: unknown, toolName = "todo"): ToolResultMessage => ({
  role: "toolResult",
  toolCallId: "call",
  toolName,
  content: [],
  details: JSON.parse(JSON.stringify(details)),
  isError: false,
  timestamp: 0,
});

it("keeps a plan for each session when there is no transcript", async () => {
  const todo = createTodoTool();
  const { call } = toolSession();
  expect((await call(todo, { todos: plan })).text).toBe(shown);
  expect((await call(todo, {})).text).toBe(shown);
  expect((await call(todo, {}, { sessionId: "other" })).text).toBe("The plan is empty.");
});

it("reads the latest plan back from stored results, as after a resume", async () => {
  const { call } = toolSession();
  const { details } = await call(createTodoTool(), { todos: plan });
  const past = [{ todos: [] }, details, { todos: [1] }].map((each) => stored(each));
  const pastResults = () => [...past, stored({ todos: [] }, "other")];
  expect((await call(createTodoTool(), {}, { pastResults })).text).toBe(shown);
});

it("follows a fork to before the plan was made", async () => {
  const todo = createTodoTool();
  const { call } = toolSession();
  await call(todo, { todos: plan });
  expect((await call(todo, {}, { pastResults: () => [] })).text).toBe("The plan is empty.");
});

it("keeps the plan when an update is invalid", async () => {
  const todo = createTodoTool();
  const { call } = toolSession();
  await call(todo, { todos: plan });
  expect((await call(todo, { todos: [{ content: "x", status: "done" }] })).isError).toBe(true);
  expect((await call(todo, {})).text).toBe(shown);
});
