import type { DetailSignal, SessionSignal, TranscriptEntry } from "../../conductor/index.js";
import type { AgentMessage, ToolResultMessage } from "../../gateway/index.js";
import { textOf, toolCallsOf } from "../../gateway/index.js";
import type { Screen, Style } from "./screen.js";
import { diffOf, fallbackText, titleOf } from "./wording.js";

const DIFF_LINES = 40;
const OUTPUT_LINES = 10;
const LINE_LENGTH = 240;
/** What these find is for the model. Their row says enough. */
const QUIET_TOOLS = ["read", "ls", "grep", "find", "webfetch"];

export function diffStyle(line: string): Style {
  if (line.startsWith("+")) return "green";
  return line.startsWith("-") ? "red" : "dim";
}

function printIndented(screen: Screen, line: string, style: Style): void {
  screen.line(
    `  ${line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH).toWellFormed()}…` : line}`,
    style,
  );
}

function printDiff(screen: Screen, diff: string): void {
  const lines = diff
    .slice(Math.max(0, diff.search(/^@@/m)))
    .trimEnd()
    .split("\n");
  for (const line of lines.slice(0, DIFF_LINES)) printIndented(screen, line, diffStyle(line));
  if (lines.length > DIFF_LINES) screen.line(`  … ${lines.length - DIFF_LINES} more lines`, "dim");
}

function printOutput(screen: Screen, result: ToolResultMessage): void {
  const lines = textOf(result).trimEnd().split("\n");
  const hidden = result.toolName === "todo" ? 0 : Math.max(0, lines.length - OUTPUT_LINES);
  if (hidden > 0) screen.line(`  … ${hidden} earlier lines`, "dim");
  for (const line of lines.slice(hidden))
    printIndented(screen, line, result.isError ? "red" : "dim");
}

/** Prints a session as lines that are never redrawn. */
export class Printer {
  readonly #titles = new Map<string, string>();
  readonly #started = new Set<string>();
  /** Calls whose change was shown for approval, and need not be shown again. */
  readonly #previewed = new Set<string>();
  /** The call whose row is the last thing printed, or the kind of text that is streaming. */
  #latest: string | undefined;
  /** Looked up only for a call that was left open, since a long history may be on disk. */
  #earlierReply: (() => AgentMessage | undefined) | undefined;

  constructor(private readonly screen: Screen) {}

  /** Prints what is happening now. Faults and approvals are left to the runner. */
  hear(signal: SessionSignal | DetailSignal): void {
    if (signal.kind === "text" || signal.kind === "thinking") {
      if (this.#latest !== signal.kind) this.screen.endLine();
      this.#latest = signal.kind;
      this.screen.write(signal.delta, signal.kind === "thinking" ? "dim" : undefined);
    } else if (signal.kind === "approval") {
      this.#previewed.add(signal.request.callId);
    } else if (signal.kind === "tool_start") {
      // A call that waited starts again when it goes on.
      if (!this.#started.has(signal.id)) this.#printCall(signal.id);
      this.#started.add(signal.id);
    } else if (signal.kind === "message") {
      this.#finish(signal.message);
    } else if (signal.kind === "reset") {
      this.#earlierReply = () =>
        signal.messages.findLast(({ role }) => role === "assistant")?.message;
    } else if (signal.kind === "retry") {
      const seconds = Math.ceil(signal.delayMs / 1000);
      const wait = seconds > 0 ? `Trying again in ${seconds} s.` : "Trying again.";
      this.screen.line(`${signal.fault.message} ${wait}`, "yellow");
    } else if (signal.kind === "fallback") {
      this.screen.line(fallbackText(signal), "yellow");
    } else if (signal.kind === "compacted") {
      this.screen.line("The history was condensed.", "dim");
    }
  }

  /** Prints messages that are already stored. */
  replay(entries: readonly TranscriptEntry[]): void {
    for (const { role, content } of entries) {
      const text = textOf(content).trim();
      if (role === "user") this.screen.line(`\n${text.replace(/^/gm, "> ")}`, "bold");
      else if (role === "condense") this.screen.line("The history was condensed.", "dim");
      else if (role === "note") this.screen.line(text, "dim");
      else if (role === "assistant" && text) this.screen.line(text);
      this.#finish(content);
    }
  }

  #noteCalls(message: AgentMessage): void {
    for (const call of toolCallsOf(message))
      this.#titles.set(call.id, titleOf(call.name, call.arguments));
  }

  #printCall(id: string): void {
    const reply = this.#titles.has(id) ? undefined : this.#earlierReply?.();
    if (reply) this.#noteCalls(reply);
    this.screen.line(`• ${this.#titles.get(id) ?? id}`, "cyan");
    this.#latest = id;
  }

  #finish(message: AgentMessage): void {
    this.screen.endLine();
    if (message.role === "toolResult") this.#printResult(message);
    else this.#latest = undefined;
    this.#noteCalls(message);
    if (message.role === "assistant" && message.stopReason === "length") {
      this.screen.line("The reply was cut off at the model's output limit.", "yellow");
    }
  }

  #printResult(result: ToolResultMessage): void {
    const { toolCallId: id, toolName, isError } = result;
    const isQuiet = !isError && QUIET_TOOLS.includes(toolName);
    // Calls that ran side by side end in any order, so output gets its own row again.
    if (!this.#started.delete(id) || (!isQuiet && this.#latest !== id)) this.#printCall(id);
    const diff = this.#previewed.delete(id) ? undefined : diffOf(result);
    if (diff) printDiff(this.screen, diff);
    else if (!isQuiet) printOutput(this.screen, result);
    this.#titles.delete(id);
  }
}
