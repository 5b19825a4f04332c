import type { AgentMessage } from "../../gateway/index.js";
import { once, PROGRESS_KEPT, tailOf } from "../../internal/index.js";
import type {
  DetailSignal,
  EntryMessage,
  FallbackNotice,
  ResetSignal,
  RetryNotice,
  RunningTool,
  SessionStatus,
} from "../contract/detail-signals.js";
import type { ApprovalRequest } from "../contract/inputs.js";
import type { SessionSignal } from "../contract/signals.js";
import type { Wait } from "../contract/waits.js";
import type { DeferredMessages } from "./entry-messages.js";

/** A reset whose messages are listed only if a subscriber wants them. */
export type DeferredReset = Omit<ResetSignal, "kind" | "messages"> & {
  readonly kind: "deferred_reset";
  readonly messages: DeferredMessages;
};

const outlines = new WeakMap<ResetSignal, () => readonly AgentMessage[]>();

/**
 * A reset's messages, for one who looks only at the latest or at tools' results. It leaves out the
 * others that are on disk, which reading `messages` would bring into memory.
 */
export function outlineOf(reset: ResetSignal): readonly AgentMessage[] {
  return outlines.get(reset)?.() ?? reset.messages.map(({ message }) => message);
}

type GrowingCall = { readonly id: string; readonly name: string; argumentsText: string };

/**
 * What the signals delivered so far add up to. A late subscriber starts from this rather than from
 * the session, which may be ahead of signals that are still on their way.
 */
export class SignalFold {
  #status: SessionStatus;
  /** The messages before `#messages`. */
  #earlier: DeferredMessages | undefined;
  #messages: EntryMessage[] = [];
  #approvals: readonly ApprovalRequest[] = [];
  readonly #waits = new Map<string, Wait>();
  #running: readonly RunningTool[] = [];
  #retry: RetryNotice | undefined;
  #fallback: FallbackNotice | undefined;
  // In pieces, which cost the collector less than a growing string.
  #text: string[] = [];
  #thinking: string[] = [];
  #calls: GrowingCall[] = [];

  constructor(status: SessionStatus) {
    this.#status = status;
  }

  /** Whether deltas have come that no message or restart has ended. */
  get hasPartialReply(): boolean {
    return this.#text.some(Boolean) || this.#thinking.some(Boolean) || this.#calls.length > 0;
  }

  /** Applies a reset, and leaves its messages until a subscriber wants them. */
  defer({ messages, ...reset }: DeferredReset): void {
    this.apply({ ...reset, kind: "reset", messages: [] });
    this.#earlier = messages;
  }

  toReset(): ResetSignal {
    const [earlier, later] = [this.#earlier, [...this.#messages]];
    const messages = once(() => [...(earlier?.all() ?? []), ...later]);
    const outline = earlier?.outline;
    const toolCalls = this.#calls.map((call) => ({ ...call }));
    const reset: ResetSignal = {
      ...this.#status,
      kind: "reset",
      messages: outline ? [] : messages(),
      partial: { text: merge(this.#text), thinking: merge(this.#thinking), toolCalls },
      runningTools: this.#running,
      approvals: this.#approvals,
      ...(this.#waits.size > 0 && { waits: [...this.#waits.values()] }),
      ...(this.#retry && { retry: this.#retry }),
      ...(this.#fallback && { fallback: this.#fallback }),
    };
    if (!outline) return reset;
    outlines.set(reset, () => [...outline(), ...later.map(({ message }) => message)]);
    // Most subscribers never look at them.
    return Object.defineProperty(reset, "messages", { get: messages });
  }

  /** Deltas are nearly all signals. The rest stand apart, so that less is optimised on their behalf. */
  apply(signal: SessionSignal | DetailSignal): void {
    if (signal.kind === "text") {
      if (signal.restart) this.#dropPartial();
      this.#text.push(signal.delta);
    } else if (signal.kind === "thinking") this.#thinking.push(signal.delta);
    else if (signal.kind === "tool_call_delta")
      this.#growingCall(signal.id, signal.name).argumentsText += signal.delta;
    else {
      this.#applyChange(signal);
      return;
    }
    this.#retry = undefined;
  }

  #applyChange(signal: SessionSignal | DetailSignal): void {
    switch (signal.kind) {
      case "message": {
        const { kind: _kind, ...entry } = signal;
        this.#messages.push(entry);
        if (signal.role === "assistant") this.#dropPartial();
        break;
      }
      case "tool_start":
        if (this.#running.some(({ id }) => id === signal.id)) break;
        this.#running = [...this.#running, { id: signal.id, name: signal.name, progress: "" }];
        break;
      case "tool_progress":
        this.#running = this.#running.map((tool) =>
          tool.id === signal.id
            ? { ...tool, progress: tailOf(tool.progress + signal.text, PROGRESS_KEPT) }
            : tool,
        );
        break;
      case "tool_end":
        this.#running = this.#running.filter(({ id }) => id !== signal.id);
        break;
      case "retry":
        this.#retry = { attempt: signal.attempt, delayMs: signal.delayMs, fault: signal.fault };
        break;
      case "fallback":
        this.#fallback = { from: signal.from, to: signal.to, fault: signal.fault };
        this.#retry = undefined;
        break;
      case "approval":
        this.#approvals = [...this.#approvals, signal.request];
        break;
      case "approval_end":
        this.#approvals = this.#approvals.filter(({ id }) => id !== signal.id);
        break;
      case "wait":
        this.#waits.set(signal.wait.id, signal.wait);
        break;
      case "wait_end":
        this.#waits.delete(signal.id);
        break;
      case "state":
        this.#status = signal;
        break;
      case "prompt":
      case "fault":
      case "idle":
        if (signal.kind !== "idle") this.#fallback = undefined;
        this.#running = [];
        this.#retry = undefined;
        break;
      case "reset": {
        const {
          messages,
          approvals,
          waits = [],
          runningTools,
          retry,
          fallback,
          partial,
          ...status
        } = signal;
        this.#waits.clear();
        for (const wait of waits) this.#waits.set(wait.id, wait);
        this.#text = [partial.text];
        this.#thinking = [partial.thinking];
        this.#calls = partial.toolCalls.map((call) => ({ ...call }));
        this.#status = status;
        this.#earlier = undefined;
        this.#messages = [...messages];
        this.#approvals = approvals;
        this.#running = runningTools;
        this.#retry = retry;
        this.#fallback = fallback;
        break;
      }
    }
  }

  #growingCall(id: string, name: string): GrowingCall {
    const latest = this.#calls[this.#calls.length - 1];
    const known = latest?.id === id ? latest : this.#calls.find((call) => call.id === id);
    if (known) return known;
    const call = { id, name, argumentsText: "" };
    this.#calls.push(call);
    return call;
  }

  #dropPartial(): void {
    this.#text = [];
    this.#thinking = [];
    this.#calls = [];
    this.#retry = undefined;
  }
}

/** Joins pieces in place, so that the next late subscriber does not pay for it again. */
function merge(pieces: string[]): string {
  const whole = pieces.join("");
  pieces.splice(0, pieces.length, whole);
  return whole;
}
