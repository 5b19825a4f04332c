import type {
  ConductorFault,
  ConductorState,
  DetailSignal,
  EntryMessage,
  SessionConductor,
  SessionSignal,
  Wait,
} from "../../conductor/index.js";
import { OBSERVER, outlineOf } from "../../conductor/internal.js";
import { openCalls, toolCallsOf } from "../../gateway/internal.js";
import type {
  Recorder,
  SegmentAttributes,
  SegmentError,
  Span,
  SpanStart,
  TraceOptions,
} from "../contract.js";
import { ABORTED } from "../span.js";
import { requestError } from "./request-error.js";
import { SubAgentTraces } from "./sub-agent-traces.js";
import { TurnTrace } from "./turn-trace.js";

const REFUSED: SegmentError = {
  code: "refused",
  message: "The provider refused the request, so the history was cut down.",
};

function errorOf(recorder: Recorder, fault: ConductorFault): SegmentError {
  const error = { code: fault.code ?? fault.kind, message: fault.message };
  return endedRequest(fault, false) ? requestError(recorder, error, fault.cause) : error;
}

/** Whether a fault came out of a request, rather than from a check before one. */
function endedRequest({ kind, code }: ConductorFault, due: boolean): boolean {
  if (kind === "aborted") return due && code !== "budget" && code !== "hook";
  return (
    kind === "overflow" || (kind === "model" && code !== "turn_limit" && code !== "invalid_output")
  );
}

/** Where a session's spans go. */
type Placement = {
  readonly recorder: Recorder;
  /** Begins one of its topmost spans. */
  start(start: SpanStart): Span;
  /** The ids of the open waits that have a span, shared with its sub-agents since theirs reach it too. */
  readonly shownWaits: Set<string>;
};

/** Reads the outline of each turn from a conductor's phases, and its spending from the totals. */
class SessionTracer {
  #state!: ConductorState;
  #turn: TurnTrace | undefined;
  /** The root is a `condense()` that the host asked for, not a turn. */
  #condenseOnly = false;
  #compacted = false;
  /** A change of phase announced the request, so it was certainly sent. */
  #announced = false;
  /** The arguments of calls that have no result yet. */
  #openCalls = new Map<string, unknown>();
  /** What set the turn going, if not a prompt. */
  #cause: SegmentAttributes | "prompt" | undefined;
  readonly #approvals = new Map<string, Span>();
  readonly #waits = new Map<string, Span>();
  private readonly recorder: Recorder;
  readonly subAgents = new SubAgentTraces({
    turn: () => this.#turn,
    startRoot: (start) => this.#startRoot(start),
    follow: (session, parent, subAgent) =>
      follow(session, {
        ...this.placement,
        start: ({ attributes }) =>
          parent.child({ name: `agent ${subAgent}`, attributes: { ...attributes, subAgent } }),
      }),
  });

  constructor(private readonly placement: Placement) {
    this.recorder = placement.recorder;
  }

  hear(signal: SessionSignal | DetailSignal): void {
    if (signal.kind === "reset") {
      const calls = openCalls(outlineOf(signal));
      this.#openCalls = new Map(calls.map((call) => [call.id, call.arguments]));
    }
    if (signal.kind === "reset" || signal.kind === "state") this.#follow(signal.state);
    else if (signal.kind === "message") this.#onMessage(signal);
    else if (signal.kind === "wait_end") this.#endWait(signal.id);
    else if (this.#turn) this.#inTurn(this.#turn, signal);
  }

  stop(): void {
    this.subAgents.stop();
    this.#turn?.settleRequest(false, ABORTED);
    this.#turn?.end({ error: ABORTED });
    this.#turn = undefined;
  }

  #inTurn(turn: TurnTrace, signal: SessionSignal | DetailSignal): void {
    switch (signal.kind) {
      case "prompt":
        this.#cause = "prompt";
        if (!turn.request?.seen) turn.expectRequest();
        break;
      case "text":
      case "thinking":
      case "tool_call_delta":
        if (!("restart" in signal)) turn.asked().token();
        break;
      case "tool_start": {
        const args = this.#openCalls.get(signal.id);
        turn.toolStart({ ...signal, args }, args !== undefined);
        break;
      }
      case "tool_end":
        this.subAgents.leave(turn.calls.spanOf(signal.id));
        turn.calls.end(signal.id, signal.ok, signal.denied);
        break;
      case "turn_end":
        turn.stepEnd(signal.usage);
        break;
      case "retry":
        this.#announced = false;
        turn.retry(errorOf(this.recorder, signal.fault), signal.attempt, signal.delayMs);
        break;
      case "fallback":
        this.#announced = false;
        turn.fallBack(errorOf(this.recorder, signal.fault), signal.from, signal.to);
        break;
      case "compacted":
        this.#compacted = true;
        break;
      case "approval": {
        const { id, name, callId, origin } = signal.request;
        // A sub-agent shows its own, and one in the background holds up no turn.
        const isOwn = this.#openCalls.has(callId) && !this.subAgents.follows(callId);
        if (origin !== undefined && !isOwn) break;
        this.#approvals.set(
          id,
          turn.root.child({ kind: "approval", name, attributes: { callId } }),
        );
        break;
      }
      case "approval_end":
        this.#approvals.get(signal.id)?.end();
        this.#approvals.delete(signal.id);
        break;
      case "wait":
        this.#beginWait(turn, signal.wait);
        break;
    }
  }

  /** Its id stays out of the trace, since whoever knows that can answer. */
  #beginWait(turn: TurnTrace, { id, callId, name, sleep, expiresAt, origin }: Wait): void {
    const { shownWaits } = this.placement;
    if (shownWaits.has(id) || !this.#openCalls.has(callId)) return;
    shownWaits.add(id);
    const attributes = {
      callId,
      wait: name,
      ...(expiresAt && { expiresAt }),
      ...(origin && { origin }),
    };
    const parent = turn.calls.spanOf(callId) ?? turn.root;
    this.#waits.set(id, parent.child({ name: `${sleep ? "sleep" : "wait"} ${name}`, attributes }));
  }

  #endWait(id: string): void {
    this.#waits.get(id)?.end();
    this.#waits.delete(id);
    this.placement.shownWaits.delete(id);
  }

  #onMessage({ role, message, background }: EntryMessage): void {
    if (background !== undefined && this.#turn?.replies === 0)
      this.#cause ??= { wokenBy: background };
    for (const call of toolCallsOf(message)) this.#openCalls.set(call.id, call.arguments);
    if (message.role === "toolResult") this.#openCalls.delete(message.toolCallId);
    if (role !== "condense" && role !== "note") this.#turn?.message(message);
    // A reply that is sent back is followed by a request with no change of phase.
    if (role === "note" && this.#state.phase === "streaming" && !this.#turn?.request)
      this.#turn?.expectRequest();
    if (role === "condense" && this.#state.phase === "streaming") {
      // Only refused images are taken out of the history without a phase of condensing.
      this.#turn?.settleRequest(true, REFUSED);
      this.#turn?.expectRequest();
      this.#announced = false;
    }
  }

  #follow(state: ConductorState): void {
    const before: ConductorState | undefined = this.#state;
    this.#state = state;
    if (this.#turn && before) this.#advance(this.#turn, before);
    if (!this.#turn && state.phase !== "idle" && state.phase !== "faulted") this.#begin();
  }

  #begin(): void {
    const { phase, modelId, usage } = this.#state;
    this.#cause =
      this.#openCalls.size > 0 && phase !== "condensing" ? { resumed: true } : undefined;
    this.#condenseOnly = phase === "condensing";
    this.#compacted = false;
    this.#announced = false;
    const kind = this.#condenseOnly ? "condense" : "turn";
    const root = this.#startRoot({ kind, name: kind, attributes: { modelId } });
    this.#turn = new TurnTrace(this.recorder, root, () => this.#state.modelId, usage);
    if (phase !== "tooling") this.#turn.expectRequest();
  }

  #startRoot(start: SpanStart): Span {
    const { sessionId } = this.#state.head;
    return this.placement.start({ ...start, attributes: { sessionId, ...start.attributes } });
  }

  #advance(turn: TurnTrace, before: ConductorState): void {
    const { phase, usage } = this.#state;
    const spent = turn.unaccounted(usage);
    if (spent) turn.charge(spent);
    if (phase === before.phase) return;
    const fault = this.#state.fault === before.fault ? undefined : this.#state.fault;
    if (before.phase === "condensing") this.#endCondensing(turn, fault);
    if (this.#condenseOnly) this.#turn = undefined;
    else if (phase === "condensing") this.#beginCondensing(turn, before.phase === "streaming");
    else if (phase === "streaming") {
      if (!turn.request?.seen) turn.expectRequest();
      this.#announced = true;
    } else if (phase !== "tooling") this.#end(turn, fault, before.phase === "streaming");
  }

  #beginCondensing(turn: TurnTrace, wasAsking: boolean): void {
    turn.settleRequest(wasAsking && this.#announced, REFUSED);
    this.#compacted = false;
    turn.scope = turn.root.child({ kind: "condense", name: "condense" });
    turn.expectRequest();
  }

  #endCondensing(turn: TurnTrace, fault: ConductorFault | undefined): void {
    const error = fault && !this.#compacted ? errorOf(this.recorder, fault) : undefined;
    turn.settleRequest(false, error);
    turn.scope.end({ error, attributes: { compacted: this.#compacted } });
    turn.scope = turn.root;
  }

  #end(turn: TurnTrace, fault: ConductorFault | undefined, wasAsking: boolean): void {
    const error = fault && errorOf(this.recorder, fault);
    const sent = fault && wasAsking && endedRequest(fault, turn.request?.due ?? false);
    turn.settleRequest(sent === true, error);
    const isParked = this.#approvals.size > 0 || (!fault && this.#openCalls.size > 0);
    const parked = isParked ? { parked: true } : undefined;
    this.subAgents.leaveCalls();
    for (const open of [this.#approvals, this.#waits]) {
      for (const span of open.values()) span.end({ attributes: parked });
      open.clear();
    }
    if (parked) turn.calls.leaveOpen(parked);
    const cause = this.#cause === "prompt" ? undefined : this.#cause;
    const { contextTokens } = this.#state;
    turn.end({ error, attributes: { contextTokens, ...cause, ...parked } });
    this.#turn = undefined;
  }
}

function follow(session: Pick<SessionConductor, "subscribe">, placement: Placement): () => void {
  const tracer = new SessionTracer(placement);
  const how = { detail: true, [OBSERVER]: tracer.subAgents } as const;
  const unsubscribe = session.subscribe((signal) => tracer.hear(signal), how);
  return () => {
    unsubscribe();
    tracer.stop();
  };
}

/**
 * Records each turn of a session as a trace. Together, the roots' usage is what the session spent
 * meanwhile, failed attempts, summaries and sub-agents included. Returns the function that stops tracing.
 */
export function traceSession(
  session: Pick<SessionConductor, "subscribe">,
  recorder: Recorder,
  options: TraceOptions = {},
): () => void {
  return follow(session, {
    recorder,
    start: (start) =>
      recorder.start({ ...start, attributes: { ...options.attributes, ...start.attributes } }),
    shownWaits: new Set(),
  });
}
