import { NO_USAGE, textOf } from "../../gateway/internal.js";
import type { AgentEvent } from "../../runtime/index.js";
import type { ContextUse } from "../contract/cost.js";
import type { SessionStatus } from "../contract/detail-signals.js";
import type { ApprovalRequest, QueuedInput } from "../contract/inputs.js";
import type {
  ConductorFault,
  ConductorPhase,
  ConductorState,
  StateAction,
} from "../contract/state.js";
import type { BackgroundWork, Wait } from "../contract/waits.js";
import { isBusy, type Lifecycle, workOf } from "../lifecycle.js";
import { type Pending, pendingIn } from "../log/pending.js";
import type { Fact, Input } from "../log/records.js";
import type { Transcript } from "../log/transcript.js";
import { reduceState } from "../reduce-state.js";
import type { SettingsReader } from "../settings.js";
import { EntryMessages } from "./entry-messages.js";
import { type AnySignal, Publisher } from "./publish.js";

type SignalSources = {
  readonly transcript: Pick<Transcript, "sessionId" | "log">;
  readonly settings: SettingsReader;
  readonly contextMeter: { measure(): ContextUse };
  lifecycle(): Lifecycle;
  /** The request that an approver function is being asked. */
  asking(): ApprovalRequest | undefined;
  /** What running calls are asking from outside. */
  readonly questions: ReadonlyMap<string, { readonly wait: Wait }>;
  background(): readonly BackgroundWork[];
  /** The open waits have changed. */
  onWaits(waits: readonly Wait[]): void;
};

/**
 * Owns the conductor's state, and tells subscribers how the session differs from what they last
 * heard. Signals that are derived in one place cannot be forgotten, or sent twice.
 */
export class Signals extends Publisher {
  #state: ConductorState;
  /** Whether anything has happened that an `idle` signal should close. */
  #owesIdle = false;
  // What subscribers were last told.
  #status: SessionStatus;
  #messages: EntryMessages | undefined;
  #entriesTold = 0;
  #inputs: readonly Input[] = [];
  #queue: readonly QueuedInput[];
  #approvals: readonly ApprovalRequest[] = [];
  #waits: readonly Wait[] = [];
  #background: readonly BackgroundWork[] | undefined;
  /** Stored entries whose `persisted` signal is still to be sent. */
  #persisted: string[] = [];
  /** Only detail subscribers hear what fills the context, so it is not measured before the first. */
  #tellsContext = false;

  constructor(
    private readonly sources: SignalSources,
    onError: (error: unknown) => void,
  ) {
    const { modelId, thinking } = sources.settings.current;
    const head = { sessionId: sources.transcript.sessionId, leaf: null };
    const state = Object.freeze({
      phase: "idle",
      head,
      usage: NO_USAGE,
      contextTokens: 0,
      modelId,
    });
    const status = { state, busy: false, interrupted: false, queue: [], thinking };
    super(status, onError);
    this.#state = state;
    this.#status = status;
    this.#queue = status.queue;
  }

  get state(): ConductorState {
    return this.#state;
  }

  get queue(): readonly QueuedInput[] {
    return this.#queue;
  }

  /** All that is unanswered, stored or not. */
  get pending(): Pending {
    const { transcript, asking, questions } = this.sources;
    const pending = pendingIn(transcript.log, "session");
    const request = asking();
    if (request) pending.approvals.push(request);
    for (const { wait } of questions.values()) pending.waits.push(wait);
    return pending;
  }

  override subscribe(handler: (signal: AnySignal) => unknown, detail: boolean): () => void {
    if (detail && !this.#tellsContext) {
      this.#tellsContext = true;
      this.#tellStatus();
    }
    return super.subscribe(handler, detail);
  }

  /** Tells subscribers whatever has changed. */
  update(): void {
    this.batch(() => {
      const isClaiming = this.#isClaiming();
      if (!isClaiming) this.#followLog();
      this.#followModel();
      this.#tellQueue();
      if (!isClaiming) {
        this.#tellPending();
        this.#tellBranch();
        this.#tellPersisted();
      }
      this.#tellStatus();
    });
  }

  stored(facts: readonly Fact[]): void {
    for (const fact of facts) if (fact.kind === "entry") this.#persisted.push(fact.id);
    if (!this.#isClaiming()) this.batch(() => this.#tellPersisted());
  }

  /** Passes on what an engine reports of a reply and its calls. */
  relay(event: AgentEvent, isDenied = false): void {
    switch (event.type) {
      case "text_delta":
        this.emit({ kind: "text", delta: event.delta });
        break;
      case "thinking_delta":
        this.emit({ kind: "thinking", delta: event.delta });
        break;
      case "tool_call_delta":
        this.emit({ kind: "tool_call_delta", id: event.id, name: event.name, delta: event.delta });
        break;
      case "tool_start":
        this.enter("tooling");
        this.emit({ kind: "tool_start", id: event.id, name: event.name });
        break;
      case "tool_progress":
        this.emit({ kind: "tool_progress", id: event.id, text: event.text });
        break;
      case "tool_end":
        this.emit({
          kind: "tool_end",
          id: event.id,
          ok: !event.isError,
          ...(isDenied && { denied: true }),
        });
        break;
      case "turn_end":
        this.emit({ kind: "turn_end", usage: event.usage });
        break;
    }
  }

  /** Tells subscribers to drop deltas that never became a message. */
  withdrawReply(): void {
    if (this.heard.hasPartialReply) this.emit({ kind: "text", delta: "", restart: true });
  }

  beginTurn(): void {
    this.oweIdle();
    this.#dispatch({ type: "settled" }, { type: "phase", phase: "streaming" });
  }

  enter(phase: ConductorPhase): void {
    if (this.#state.phase === phase) return;
    this.#state = reduceState(this.#state, { type: "phase", phase });
    this.#tellStatus();
  }

  compacted(): void {
    this.oweIdle();
    this.emit({ kind: "compacted" });
  }

  fault(fault: ConductorFault): void {
    this.oweIdle();
    this.batch(() => {
      this.#dispatch({ type: "fault", fault });
      this.emit({ kind: "fault", fault });
    });
  }

  clearFault(): void {
    this.#dispatch({ type: "settled" });
  }

  endWork(fault: ConductorFault | undefined): void {
    if (fault) this.fault(fault);
    else this.enter(this.#state.fault ? "faulted" : "idle");
  }

  oweIdle(): void {
    this.#owesIdle = true;
  }

  /** Nothing runnable remains. */
  rest(): void {
    this.batch(() => {
      this.update();
      if (this.#owesIdle) this.emit({ kind: "idle" });
      this.#owesIdle = false;
    });
  }

  #dispatch(...actions: StateAction[]): void {
    this.#state = actions.reduce(reduceState, this.#state);
    this.update();
  }

  /** While a claim is out the branch may yet be taken back, so subscribers are not told of it. */
  #isClaiming(): boolean {
    return workOf(this.sources.lifecycle())?.stage === "claiming";
  }

  #followLog(): void {
    const { sessionId, log } = this.sources.transcript;
    const { leaf, branch } = log.tree;
    const { head, usage, contextTokens } = this.#state;
    if (head.leaf !== leaf || head.sessionId !== sessionId) {
      this.#state = reduceState(this.#state, { type: "head", head: { sessionId, leaf } });
    }
    if (usage !== log.usage || contextTokens !== branch.contextTokens) {
      const measured = { usage: log.usage, contextTokens: branch.contextTokens };
      this.#state = reduceState(this.#state, { type: "usage", ...measured });
    }
  }

  #followModel(): void {
    const { modelId } = this.sources.settings.current;
    if (modelId === this.#state.modelId) return;
    this.#state = reduceState(this.#state, { type: "model", modelId });
  }

  #tellQueue(): void {
    const before = this.#inputs;
    const inputs = this.sources.transcript.log.queue;
    if (inputs === before) return;
    this.#inputs = inputs;
    if (inputs.length === before.length && inputs.every(({ id }, at) => id === before[at]?.id)) {
      return;
    }
    this.#queue = inputs.map(({ mode, text, rewritten, requestId }) => ({
      mode,
      text,
      ...(rewritten && { requestId }),
    }));
    this.emit({ kind: "queue", count: inputs.length });
  }

  #tellPending(): void {
    const { approvals, waits } = this.pending;
    if (approvals.length + waits.length + this.#approvals.length + this.#waits.length === 0) return;
    for (const { id } of missingFrom(approvals, this.#approvals))
      this.emit({ kind: "approval_end", id });
    for (const request of missingFrom(this.#approvals, approvals))
      this.emit({ kind: "approval", request });
    this.#approvals = approvals;

    const [ended, begun] = [missingFrom(waits, this.#waits), missingFrom(this.#waits, waits)];
    if (ended.length + begun.length === 0) return;
    this.#waits = waits;
    for (const { id } of ended) this.emit({ kind: "wait_end", id });
    for (const wait of begun) this.emit({ kind: "wait", wait });
    this.sources.onWaits(waits);
  }

  #tellBranch(): void {
    const { log } = this.sources.transcript;
    const { branch } = log.tree;
    let replaced = branch !== this.#messages?.branch;
    if (!replaced && branch.entries.length === this.#entriesTold) return;
    const fresh = replaced ? [] : branch.entries.slice(this.#entriesTold);
    if (replaced || !this.#messages) this.#messages = new EntryMessages(log);
    this.#entriesTold = branch.entries.length;
    for (const entry of fresh) {
      if (entry.role === "user" && !entry.meta?.seed) {
        this.emit({ kind: "prompt", text: textOf(entry.content) });
      }
      this.emit({ kind: "message", ...this.#messages.of(entry) });
      replaced ||= entry.role === "condense";
    }
    if (!replaced) return;
    this.#status = this.#currentStatus();
    this.emit({
      kind: "deferred_reset",
      ...this.#status,
      messages: this.#messages.soFar(),
      partial: { text: "", thinking: "", toolCalls: [] },
      runningTools: [],
      approvals: this.#approvals,
      ...(this.#waits.length > 0 && { waits: this.#waits }),
    });
  }

  #tellPersisted(): void {
    if (this.#persisted.length === 0) return;
    for (const entryId of this.#persisted) this.emit({ kind: "persisted", entryId });
    this.#persisted = [];
  }

  #tellStatus(): void {
    const now = this.#currentStatus();
    if (isSameStatus(this.#status, now)) return;
    this.#status = now;
    this.emit({ kind: "state", ...now });
  }

  #currentStatus(): SessionStatus {
    const busy = isBusy(this.sources.lifecycle());
    const { thinking, name, model } = this.sources.settings.current;
    const contextWindow = model?.contextWindow;
    const background = this.#currentBackground();
    return {
      state: this.#state,
      busy,
      interrupted: !busy && this.sources.transcript.log.interrupted,
      queue: this.#queue,
      thinking,
      ...(name !== undefined && { name }),
      ...(contextWindow !== undefined && { contextWindow }),
      ...(this.#tellsContext && { context: this.sources.contextMeter.measure() }),
      ...(background && { background }),
    };
  }

  /** The same array for as long as nothing in it changes. */
  #currentBackground(): readonly BackgroundWork[] | undefined {
    if (this.sources.transcript.log.background.size === 0) return undefined;
    const now = this.sources.background();
    if (JSON.stringify(now) !== JSON.stringify(this.#background)) this.#background = now;
    return this.#background;
  }
}

function isSameStatus(a: SessionStatus, b: SessionStatus): boolean {
  return (
    a.state === b.state &&
    a.busy === b.busy &&
    a.interrupted === b.interrupted &&
    a.queue === b.queue &&
    a.thinking === b.thinking &&
    a.name === b.name &&
    a.context === b.context &&
    a.background === b.background &&
    a.contextWindow === b.contextWindow
  );
}

function missingFrom<T extends { readonly id: string }>(
  list: readonly T[],
  wanted: readonly T[],
): readonly T[] {
  if (list.length === 0 || wanted.length === 0) return wanted;
  // This runs for every record, and most leave all but one of a long list as it was.
  let [start, end] = [0, 0];
  const shared = Math.min(list.length, wanted.length);
  while (start < shared && list[start]?.id === wanted[start]?.id) start++;
  while (start + end < shared && list.at(-1 - end)?.id === wanted.at(-1 - end)?.id) end++;
  const ids = new Set(list.slice(start, list.length - end).map(({ id }) => id));
  return wanted.slice(start, wanted.length - end).filter(({ id }) => !ids.has(id));
}
