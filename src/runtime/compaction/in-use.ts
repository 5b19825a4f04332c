// What a model works from must not depend on a summary: its plan, its skills and its jobs.

import type {
  AgentMessage,
  ToolCall,
  ToolResultMessage,
  UserMessage,
} from "../../gateway/index.js";
import { textOf, toolCallsOf } from "../../gateway/internal.js";
import { oneLine } from "../../internal/index.js";
import { textTokens } from "../tokens.js";
import { isBulky } from "./clip.js";
import type { CompactorContext } from "./contract.js";
import { earlierSummary } from "./summary-message.js";

type Messages = readonly AgentMessage[];

/** One thing in use. A later one takes the place of an earlier one with the same heading. */
export type InUse = {
  readonly heading: string;
  readonly text: string;
  /** The message that shows it. Absent if only a reminder does. */
  readonly source?: AgentMessage;
  /** It does not fit, so `text` only points to it. */
  readonly isTooLong?: true;
};

type Answered = { readonly call: ToolCall; readonly result: ToolResultMessage };

/** Stored histories are recognised by this first block, so it never changes. */
const MARKER = "[Still in use from the earlier conversation]";

const PLAN = "Your plan, from the `todo` tool:";
const RUNNING = "Background work that is still running, whose end you will be told of:";
const RESULTS = "Earlier results, which `read` and `grep` show at these paths:";
const TOO_LONG = "(Too long to repeat. Read it again before you go on.)";

const MAX_ITEMS = 40;
const MAX_RESULTS = 20;
const CALL_LENGTH = 200;

const INSTRUCTION_FILE = /(?:^|[\\/])(?:SKILL|AGENTS|CLAUDE)\.md$/i;
const PRINTS = /\b(?:cat|head|sed)\s([^\n|;&>]{0,500})/g;
const SKILL_FOLDER = /((?:[^/\s"']+\/)?[^/\s"']+)\/SKILL\.md\b/gi;
/** The last line of a prompt that a skill's command expanded to. */
const INVOKED_SKILL = /^Paths in this skill are relative to "(.+)"\.$/m;

// A clipped result has lost its `details`, but still has the two ends of its text.
const PLAN_IS_DONE = /^(?:(\d+) of \1 done|The plan is empty\.)$/m;
const JOB_IS_RUNNING = /^\[(job-\d+) is running\..*\]$/m;
const JOB_HAS_ENDED = /^\[?(job-\d+) ended with exit code|^There is no job "(job-\d+)"/gm;

export function isReminder(message: AgentMessage | undefined): boolean {
  return blocksOf(message)[0] === MARKER;
}

function blocksOf(message: AgentMessage | undefined): string[] {
  if (message?.role !== "user" || typeof message.content === "string") return [];
  return message.content.flatMap((block) => (block.type === "text" ? block.text.trim() : []));
}

function remindedIn(messages: Messages): InUse[] {
  return blocksOf(messages.find(isReminder))
    .slice(1)
    .map((block) => {
      const [heading = "", ...lines] = block.split("\n");
      return { heading, text: lines.join("\n") };
    });
}

function* answeredIn(messages: Messages): Generator<Answered> {
  const calls = new Map<string, ToolCall>();
  for (const message of messages) {
    for (const call of toolCallsOf(message)) calls.set(call.id, call);
    if (message.role !== "toolResult") continue;
    const call = calls.get(message.toolCallId);
    if (call) yield { call, result: message };
  }
}

function labelOf(call: ToolCall): string {
  return oneLine(`${call.name} ${JSON.stringify(call.arguments)}`, CALL_LENGTH);
}

/** The files that a call shows, as far as its arguments tell. */
function pathsShownBy({ name, arguments: args }: ToolCall): string[] {
  if (name === "read") return typeof args.path === "string" ? [args.path] : [];
  if (name !== "bash") return [];
  const printed = [...String(args.command).matchAll(PRINTS)];
  return printed.flatMap(([, words = ""]) => words.split(/[\s"'`<)]+/));
}

/** Also for a Windows path that JSON has escaped. */
function slashed(path: string): string {
  return path.replaceAll(/\\+/g, "/");
}

/** The folders whose `SKILL.md` a text mentions, by their last two names, however it is rooted. */
function skillsNamedIn(text: string): string[] {
  return Array.from(slashed(text).matchAll(SKILL_FOLDER), ([, folder = ""]) => folder);
}

/** Whether a file is a skill, a page in the folder of one in use, or a project's instructions. */
function holdsInstructions(path: string, skills: ReadonlySet<string>): boolean {
  if (INSTRUCTION_FILE.test(path)) return true;
  return /\.md$/i.test(path) && [...skills].some((folder) => slashed(path).includes(`${folder}/`));
}

/** The heading for a prompt that is a skill's text. A summary or a reminder may quote one. */
function invokedIn(message: AgentMessage): string | undefined {
  if (message.role !== "user" || isReminder(message) || earlierSummary([message])) return undefined;
  const folder = INVOKED_SKILL.exec(textOf(message))?.[1];
  return folder && `The skill "${folder}/SKILL.md", as the user invoked it earlier:`;
}

function jobHeading(id: string | undefined): string {
  return `When last seen, the \`process\` tool's ${id} was running:`;
}

/** The things in use, by heading and oldest first. */
function itemsIn(messages: Messages): Map<string, InUse> {
  const reminded = remindedIn(messages).reverse();
  const items = new Map(reminded.map((item) => [item.heading, item]));
  items.delete(RUNNING);
  items.delete(RESULTS);
  const skills = new Set([...items.keys()].flatMap(skillsNamedIn));
  const calls = new Map<AgentMessage, ToolCall>();
  for (const { call, result } of answeredIn(messages)) calls.set(result, call);

  function put(heading: string, source: AgentMessage, text = textOf(source)): void {
    items.delete(heading);
    items.set(heading, { heading, text, source });
  }

  function followJobs({ arguments: args }: ToolCall, result: AgentMessage): void {
    const text = textOf(result);
    const id = JOB_IS_RUNNING.exec(text)?.[1];
    // One that reports its own end is background work.
    if (id && args.action === "start" && !args.notify)
      put(jobHeading(id), result, oneLine(String(args.command), CALL_LENGTH));
    for (const [, ended, lost] of text.matchAll(JOB_HAS_ENDED))
      items.delete(jobHeading(ended ?? lost));
  }

  for (const message of messages) {
    const call = calls.get(message);
    if (!call) {
      const heading = invokedIn(message);
      if (!heading) continue;
      for (const folder of skillsNamedIn(heading)) skills.add(folder);
      put(heading, message);
    } else if (call.name === "process") followJobs(call, message);
    else if (message.role === "toolResult" && message.isError) continue;
    else if (call.name === "todo") {
      if (PLAN_IS_DONE.test(textOf(message))) items.delete(PLAN);
      else put(PLAN, message);
    } else {
      const paths = pathsShownBy(call);
      for (const folder of paths.flatMap(skillsNamedIn)) skills.add(folder);
      if (paths.some((path) => holdsInstructions(path, skills)))
        put(`The result of ${labelOf(call)}:`, message);
    }
  }
  return items;
}

/** What a history has in use, the plan first and then the newest. Texts past `tokens` give way to a pointer. */
export function inUseIn(messages: Messages, tokens: number): InUse[] {
  let room = tokens;
  return [...itemsIn(messages).values()]
    .reverse()
    .sort((a, b) => Number(b.heading === PLAN) - Number(a.heading === PLAN))
    .slice(0, MAX_ITEMS)
    .map((item) => {
      const size = textTokens(item.text);
      if (size > room && item.text.length > CALL_LENGTH)
        return { ...item, text: TOO_LONG, isTooLong: true };
      room -= size;
      return item;
    });
}

/** The message that follows a summary of `gone`, if there is anything to say. */
export function reminderOf(
  inUse: readonly InUse[],
  gone: Messages,
  { running = [], pathOf }: Pick<CompactorContext, "running" | "pathOf">,
): UserMessage[] {
  const earlier = remindedIn(gone).find(({ heading }) => heading === RESULTS);
  const results = [...answeredIn(gone)].flatMap(({ call, result }) =>
    pathOf && isBulky(result) ? `${pathOf(result)} ${labelOf(call)}` : [],
  );
  const lists = [
    { heading: RUNNING, lines: running.map((label) => oneLine(label, CALL_LENGTH)) },
    {
      heading: RESULTS,
      lines: [...(earlier?.text.split("\n") ?? []), ...results].slice(-MAX_RESULTS),
    },
  ].flatMap(({ heading, lines }) => (lines.length > 0 ? { heading, text: lines.join("\n") } : []));
  const blocks = [...inUse, ...lists].map(({ heading, text }) => `\n\n${heading}\n${text}`);
  if (blocks.length === 0) return [];
  const content = [MARKER, ...blocks].map((text) => ({ type: "text", text }) as const);
  return [{ role: "user", content, timestamp: gone.at(-1)?.timestamp ?? 0 }];
}
