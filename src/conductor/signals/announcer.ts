import { NO_USAGE, Recap, textOf } from "../../internal/index.js";
import type { EntryMessage, SessionStatus } from "../contract/detail-signals.js";
import type { ApprovalRequest, QueuedInput } from "../contract/inputs.js";
import type {
  ConductorFault,
  ConductorPhase,
  ConductorState,
  StateAction,
} from "../contract/state.js";
import type { TranscriptEntry } from "../contract/transcript.js";
import { reduceState } from "../reduce-state.js";
import type { Preferences } from "../session/preferences.js";
import type { Fact, Input } from "../transcript/facts.js";
import type { Scribe } from "../transcript/scribe.js";
import type { Branch } from "../transcript/tree.js";
import { Hub } from "./hub.js";

/**
 * Owns the conductor's state, and tells subscribers how the log differs from what they last heard.
 * Signals that are derived in one place cannot be forgotten, or sent twice, by whoever changes it.
 */
export class Announcer {
  readonly hub: Hub;
  state: ConductorState;
  busy = false;
  /** Whether anything has happened that an `idle` signal should close. */
  idleOwed = false;
  /** The request that an approver function is being asked. It is not stored, as it dies with the process. */
  asking: ApprovalRequest | undefined;
  #status: SessionStatus;
  #branch: Branch | undefined;
  #entriesTold = 0;
  #inputs: readonly Input[] = [];
  #queue: readonly QueuedInput[] = [];
  #approvals: readonly ApprovalRequest[] = [];
  #persisted: string[] = [];

  constructor(
    private readonly scribe: Scribe,
    private readonly preferences: Preferences,
    onError: (error: unknown) => void,
  ) {
    const head = { sessionId: scribe.journal.sessionId, leaf: null };
    const { modelId } = preferences.settings;
    this.state = Object.freeze({ phase: "idle", head, usage: NO_USAGE, contextTokens: 0, modelId });
    this.#status = this.#currentStatus();
    this.hub = new Hub(new Recap(this.#status), onError);
  }

  get queue(): readonly QueuedInput[] {
    return this.#queue;
  }

  get approvals(): readonly ApprovalRequest[] {
    return this.asking ? [...this.scribe.log.parked, this.asking] : this.scribe.log.parked;
  }

  dispatch(...actions: StateAction[]): void {
    this.state = actions.reduce(reduceState, this.state);
    this.publish();
  }

  enter(phase: ConductorPhase): void {
    if (this.state.phase !== phase) this.dispatch({ type: "phase", phase });
  }

  fault(fault: ConductorFault): void {
    this.idleOwed = true;
    this.hub.batch(() => {
      this.dispatch({ type: "fault", fault });
      this.hub.emit({ kind: "fault", fault });
    });
  }

  /** Ends a stretch of work. */
  rest(): void {
    this.hub.batch(() => {
      this.busy = false;
      this.publish();
      if (this.idleOwed) this.hub.emit({ kind: "idle" });
      this.idleOwed = false;
    });
  }

  stored(facts: readonly Fact[]): void {
    for (const fact of facts) if (fact.kind === "entry") this.#persisted.push(fact.id);
    if (this.#persisted.length > 0) this.publish();
  }

  publish(): void {
    this.hub.batch(() => {
      const { claiming } = this.scribe;
      if (!claiming) this.#followLog();
      this.#followModel();
      this.#tellQueue();
      if (!claiming) {
        this.#tellApprovals();
        this.#tellBranch();
        for (const entryId of this.#persisted) this.hub.emit({ kind: "persisted", entryId });
        this.#persisted = [];
      }
      this.#tellStatus();
    });
  }

  #followLog(): void {
    const { sessionId, log } = this.scribe.journal;
    const { leaf, branch } = log.tree;
    const { head, usage, contextTokens } = this.state;
    if (head.leaf !== leaf || head.sessionId !== sessionId) {
      this.state = reduceState(this.state, { type: "head", head: { sessionId, leaf } });
    }
    if (usage !== log.usage || contextTokens !== branch.contextTokens) {
      const measured = { usage: log.usage, contextTokens: branch.contextTokens };
      this.state = reduceState(this.state, { type: "usage", ...measured });
    }
  }

  #followModel(): void {
    const { modelId } = this.preferences.settings;
    if (modelId === this.state.modelId) return;
    this.state = reduceState(this.state, { type: "model", modelId });
  }

  #tellQueue(): void {
    const [before, inputs] = [this.#inputs, this.scribe.log.queue];
    if (inputs === before) return;
    this.#inputs = inputs;
    if (inputs.length === before.length && inputs.every(({ id }, at) => id === before[at]?.id)) {
      return;
    }
    this.#queue = inputs.map(({ mode, text }) => ({ mode, text }));
    this.hub.emit({ kind: "queue", count: inputs.length });
  }

  #tellApprovals(): void {
    const [before, now] = [this.#approvals, this.approvals];
    this.#approvals = now;
    for (const { id } of missingFrom(now, before)) this.hub.emit({ kind: "approval_end", id });
    for (const request of missingFrom(before, now)) this.hub.emit({ kind: "approval", request });
  }

  #tellBranch(): void {
    const { branch } = this.scribe.log.tree;
    let replaced = branch !== this.#branch;
    const fresh = replaced ? [] : branch.entries.slice(this.#entriesTold);
    this.#branch = branch;
    this.#entriesTold = branch.entries.length;
    for (const entry of fresh) {
      if (entry.role === "user" && !entry.meta?.seed) {
        this.hub.emit({ kind: "prompt", text: textOf(entry.content) });
      }
      this.hub.emit({ kind: "message", ...toEntryMessage(entry) });
      replaced ||= entry.role === "condense";
    }
    if (!replaced) return;
    this.#status = this.#currentStatus();
    this.hub.emit({
      kind: "reset",
      ...this.#status,
      messages: branch.entries.map(toEntryMessage),
      partial: { text: "", thinking: "", toolCalls: [] },
      runningTools: [],
      approvals: this.#approvals,
    });
  }

  #tellStatus(): void {
    const [before, now] = [this.#status, this.#currentStatus()];
    if (STATUS_FIELDS.every((field) => before[field] === now[field])) return;
    this.#status = now;
    this.hub.emit({ kind: "state", ...now });
  }

  #currentStatus(): SessionStatus {
    const { thinking, name } = this.preferences.settings;
    const contextWindow = this.preferences.model?.contextWindow;
    return {
      state: this.state,
      busy: this.busy,
      interrupted: !this.busy && this.scribe.log.interrupted,
      queue: this.#queue,
      thinking,
      ...(name !== undefined && { name }),
      ...(contextWindow !== undefined && { contextWindow }),
    };
  }
}

const STATUS_FIELDS = ["state", "busy", "interrupted", "queue", "thinking", "name"] as const;

function toEntryMessage({ id, role, content, meta }: TranscriptEntry): EntryMessage {
  const requestId = meta?.requestId;
  return {
    entryId: id,
    role,
    message: content,
    ...(typeof requestId === "string" && { requestId }),
  };
}

function missingFrom(
  list: readonly ApprovalRequest[],
  wanted: readonly ApprovalRequest[],
): ApprovalRequest[] {
  return wanted.filter(({ id }) => !list.some((request) => request.id === id));
}
