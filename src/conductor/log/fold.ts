import type { Adjustment, Usage } from "../../gateway/index.js";
import { addUsage, NO_USAGE, stillHolding, toolCallsOf, usageIn } from "../../gateway/internal.js";
import { deepFreeze, isRecord } from "../../internal/index.js";
import type { ApprovalRequest, Decision } from "../contract/inputs.js";
import { TRANSCRIPT_SCHEMA, type TranscriptEntry } from "../contract/transcript.js";
import { type Archive, ArchivedEntry } from "./archive.js";
import { CacheHistory } from "./cache-history.js";
import { Journal } from "./journal.js";
import {
  type Fact,
  type Input,
  type Note,
  type Place,
  readFact,
  type StoredSettings,
  type StoredWork,
  type SubAgentPlace,
  type TurnStatus,
  unreadable,
} from "./records.js";
import { Tree } from "./tree.js";
import { Turns } from "./turns.js";

/** How far a call of the latest reply has come. */
export type CallProgress = {
  readonly started?: boolean;
  readonly arguments?: Readonly<Record<string, unknown>>;
  readonly request?: ApprovalRequest;
  readonly decision?: Decision;
  /** Of a durable call. */
  readonly journal?: Journal;
  readonly approvedFor?: string | undefined;
};

/** The log of a sub-agent that has not finished, which lies in its parent's. */
export class SubAgentLog {
  readonly records: unknown[] = [];
  readonly #log = new SessionLog();
  #folded = 0;

  constructor(readonly place: SubAgentPlace) {}

  /** Folded on demand, so that a resume does not pay for the sub-agents that have finished. */
  get log(): SessionLog {
    while (this.#folded < this.records.length) {
      const fact = readFact(this.place.sessionId, this.records[this.#folded++]);
      if (fact) this.#log.apply(fact);
    }
    return this.#log;
  }
}

type ToArchived = (entry: TranscriptEntry) => ArchivedEntry;

type Owner = Partial<Pick<SubAgentPlace, "callId" | "background">>;

function keyOf({ callId, background }: Owner): string {
  return background === undefined ? `call ${callId}` : `background ${background}`;
}

/**
 * What a log's facts add up to. A live session and a resumed one go through this one fold, which is
 * why they are equal.
 */
export class SessionLog {
  /** How many facts it has. */
  size = 0;
  #archive: Archive | undefined;
  /** Those after the archive's. */
  readonly #facts: Fact[] = [];
  readonly tree = new Tree();
  /** Notes that wait for a step boundary, by the id that their entries will have. */
  readonly notes = new Map<string, Note>();
  readonly #otherIds = new Set<string>();
  /** The id of the input that took each `requestId`. */
  readonly requestIds = new Map<unknown, string>();
  readonly turns = new Turns();
  readonly cache = new CacheHistory();
  readonly calls = new Map<string, CallProgress>();
  readonly subAgents = new Map<string, SubAgentLog>();
  /** The background work that has yet to be reported, by id. */
  readonly background = new Map<string, StoredWork>();
  /** The id of all background work so far, by its call's `idempotencyKey`. */
  readonly backgroundIds = new Map<string, string>();
  /** The ids of the waits that have had their answer, those of sub-agents included. */
  readonly answered = new Set<string>();
  /** The keys of the answers that were posted elsewhere, and won. */
  readonly answerKeys = new Set<unknown>();
  settings: StoredSettings | undefined;
  /** The latest, on any branch. */
  snapshot: Extract<Fact, { kind: "snapshot" }> | undefined;
  /** The id of the latest that any worker can restore. */
  sharedSnapshot: string | undefined;
  place: Place | undefined;
  queue: readonly Input[] = [];
  usage: Usage = NO_USAGE;
  /** How requests avoid what providers have refused, on any branch. */
  adjustments: readonly Adjustment[] = [];
  turn: TurnStatus = "settled";
  repliesThisTurn = 0;
  /** Whether it has an entry beyond the history that a host brought along. */
  hasOwnEntries = false;
  damagedRecords = 0;
  /** Damage that no writer has seen yet may hide the start of any open call. */
  mayHideStarts = false;

  /** Checks and folds what a store returned, in one pass, as a long log outgrows the CPU's cache. */
  static read(sessionId: string, records: readonly unknown[]): SessionLog {
    const log = new SessionLog();
    records.forEach((record) => {
      const fact = readFact(sessionId, record);
      if (fact) log.apply(fact);
    });
    log.checkReadable(sessionId);
    return log;
  }

  checkReadable(sessionId: string): void {
    if (this.size > 0 && this.damagedRecords === this.size && this.tree.entries.size === 0)
      throw unreadable(sessionId, "none of its records is a transcript record");
  }

  /** All of them in order, which reads the archive through. */
  *facts(): Generator<Fact> {
    for (const [fact] of this.#archive?.facts(this.tree.entries) ?? []) yield fact;
    yield* this.#facts;
  }

  /** The log as it would be with other facts in the place of `first` and all that came after it. */
  rewrittenFrom(first: Fact, others: readonly Fact[]): SessionLog {
    const log = new SessionLog();
    const archive = this.#archive;
    if (archive) {
      for (const [fact, position] of archive.facts(this.tree.entries))
        log.applyArchived(fact, archive, position, this.tree);
    }
    for (const fact of this.#facts.slice(0, this.#facts.indexOf(first))) log.apply(fact);
    for (const fact of others) log.apply(fact);
    return log;
  }

  /** Its own approval requests that have no decision. */
  get undecided(): ApprovalRequest[] {
    const requests: ApprovalRequest[] = [];
    for (const { request, decision } of this.calls.values()) {
      if (request && !decision) requests.push(request);
    }
    return requests;
  }

  /** Whether any open call has asked for approval or is durable. Most are neither. */
  get mayWait(): boolean {
    for (const { request, journal } of this.calls.values()) if (request || journal) return true;
    return false;
  }

  /** Whether the turn can go no further until something is answered, or its time comes. */
  get isParked(): boolean {
    if (this.turn !== "running" || !this.mayWait) return false;
    let isParked = false;
    for (const [callId, { request, decision, journal }] of this.calls) {
      if ((request && !decision) || this.isWaiting(callId)) isParked = true;
      else if (journal || (request && decision)) return false;
    }
    return isParked;
  }

  /** Whether a durable call has parked, and has had no answer since. */
  isWaiting(callId: string): boolean {
    const journal = this.calls.get(callId)?.journal;
    const sub = this.subAgentOf({ callId })?.log;
    if (!journal?.isParked || sub?.interrupted) return false;
    return journal.waits.size > 0 || sub?.isParked === true;
  }

  subAgentOf(owner: Owner): SubAgentLog | undefined {
    return this.subAgents.get(keyOf(owner));
  }

  /** Whether the branch ends on something that the model, a tool or a hook has yet to answer. */
  get unfinished(): boolean {
    const { current } = this.turns;
    if (current?.owesMore || current?.output) return true;
    const last = this.tree.lastStep()?.content;
    return last !== undefined && (last.role !== "assistant" || toolCallsOf(last).length > 0);
  }

  get interrupted(): boolean {
    return this.turn === "running" && this.unfinished && !this.isParked;
  }

  /** Whether an entry, input, note or approval has ever had this id. */
  usesId(id: string): boolean {
    return this.tree.has(id) || this.#otherIds.has(id);
  }

  apply(fact: Fact): void {
    this.#facts.push(fact);
    this.#fold(fact);
  }

  /** Folds a fact without keeping it. An entry that the `earlier` tree has stays the same object. */
  applyArchived(fact: Fact, archive: Archive, position: number, earlier?: Tree): void {
    this.#archive = archive;
    this.#fold(fact, (entry) => {
      const known = earlier?.entries.get(entry.id);
      if (known instanceof ArchivedEntry) return known;
      // The leaf's id is the same text, and is in memory already.
      const parent = entry.parent === this.tree.leaf ? this.tree.leaf : entry.parent;
      return new ArchivedEntry(entry, parent, archive, position);
    });
  }

  #fold(fact: Fact, archived?: ToArchived): void {
    this.size++;
    switch (fact.kind) {
      case "entry":
        this.#addEntry(fact, archived);
        break;
      case "head":
        // A writer may restate the leaf after each entry, which must not end the turn.
        if (fact.leaf === this.tree.leaf) break;
        if (this.tree.has(fact.leaf)) this.tree.moveTo(fact.leaf);
        this.cache.change("forked");
        this.#forgetCalls();
        this.turns.current = undefined;
        this.#enter("settled");
        break;
      case "settings":
        this.settings = fact;
        break;
      case "place":
        this.place = fact;
        break;
      case "enqueue":
        this.queue = [...this.queue, fact];
        this.#otherIds.add(fact.id);
        if (fact.requestId !== undefined) this.requestIds.set(fact.requestId, fact.id);
        break;
      case "dequeue":
        this.#leaveQueue(new Set(fact.ids));
        break;
      case "note":
        this.notes.set(fact.id, fact);
        this.#otherIds.add(fact.id);
        if (fact.background === undefined) break;
        this.background.delete(fact.background);
        this.subAgents.delete(keyOf(fact));
        break;
      case "background":
        this.background.set(fact.id, fact);
        this.backgroundIds.set(fact.key, fact.id);
        break;
      case "spend":
        this.#spend(fact.usage);
        if (fact.keptAliveAt !== undefined) this.cache.keptAlive(fact.keptAliveAt);
        break;
      case "prefix":
        this.cache.setPrefix(fact);
        break;
      case "adjustment":
        this.adjustments = [...this.adjustments, fact.adjustment];
        break;
      case "call":
        this.#advance(fact.callId, { started: fact.started, arguments: fact.arguments });
        if (fact.secret !== undefined) {
          const journal = this.calls.get(fact.callId)?.journal ?? new Journal(fact.secret);
          this.#advance(fact.callId, { journal, approvedFor: fact.approvedFor });
        }
        break;
      case "step":
      case "wait":
      case "answer":
      case "park":
        this.calls.get(fact.callId)?.journal?.apply(fact);
        this.#noteIds(fact);
        break;
      case "sub_agent":
        this.#addToSubAgent(fact);
        this.#noteIds(fact);
        break;
      case "approval":
        this.#advance(fact.request.callId, {
          request: deepFreeze(fact.request),
          decision: undefined,
        });
        this.#otherIds.add(fact.request.id);
        break;
      case "decision":
        for (const [callId, { request }] of this.calls) {
          if (request?.id === fact.id) this.#advance(callId, { decision: fact.decision });
        }
        break;
      case "turn":
        this.#enter(fact.status);
        this.turns.enter(fact);
        break;
      case "snapshot":
        this.snapshot = fact;
        if (!fact.unshared) this.sharedSnapshot = fact.id;
        break;
      case "fallback":
        if (this.turns.current) this.turns.current.fallback = fact.modelId;
        break;
      case "damaged":
        this.damagedRecords++;
        this.mayHideStarts = true;
        for (const { journal } of this.calls.values()) if (journal) journal.isDamaged = true;
        for (const { records } of this.subAgents.values())
          records.push({ schema: TRANSCRIPT_SCHEMA, kind: "damaged" });
        break;
      case "salvaged":
        for (const { id } of this.tree.openCalls()) this.#advance(id, { started: true });
        this.mayHideStarts = false;
        break;
    }
  }

  #addEntry(written: TranscriptEntry, archived?: ToArchived): void {
    if (this.tree.has(written.id)) return;
    const entry = this.tree.has(written.parent) ? written : this.#reattach(written);
    const { id, role, content, meta } = entry;
    if (archived) this.tree.addArchived(archived(entry));
    else this.tree.add(entry);
    if (role === "note") this.notes.delete(id);
    // History that a host brought along was neither run nor paid for here.
    if (meta?.seed) return;
    this.hasOwnEntries = true;
    if (role !== "assistant") this.cache.addInput(entry);

    if (content.role === "toolResult") {
      this.calls.delete(content.toolCallId);
      if (this.subAgents.size > 0) this.subAgents.delete(keyOf({ callId: content.toolCallId }));
      this.turns.extend(entry);
    } else if (content.role === "assistant") {
      this.#forgetCalls();
      this.repliesThisTurn++;
      this.adjustments = stillHolding(this.adjustments, content);
      const usage = usageIn(content.usage);
      this.#spend(usage);
      this.cache.addReply(id, content, usage);
      this.turns.extend(entry);
    } else if (role === "user") {
      this.#forgetCalls();
      this.turns.begin(
        entry,
        this.queue.some((input) => input.id === id && input.mode === "steer"),
      );
      if (this.queue.length > 0) this.#leaveQueue(new Set([id]));
      if (meta?.requestId !== undefined) this.requestIds.set(meta.requestId, id);
      this.repliesThisTurn = 0;
      this.turn = "running";
    } else if (typeof meta?.wakes === "string") {
      this.#forgetCalls();
      this.turns.wake(id, meta.wakes);
      this.repliesThisTurn = 0;
      this.turn = "running";
    }
  }

  #forgetCalls(): void {
    // This runs for every prompt and reply of a resume, and clearing an empty map still allocates.
    if (this.calls.size > 0) this.calls.clear();
    if (this.subAgents.size === 0) return;
    for (const [key, { place }] of this.subAgents)
      if (place.background === undefined) this.subAgents.delete(key);
  }

  #addToSubAgent(fact: Extract<Fact, { kind: "sub_agent" }>): void {
    const { sessionId, callId, background, origin, records } = fact;
    const isOpen =
      background === undefined ? this.calls.has(callId) : this.background.has(background);
    if (!isOpen) return;
    const sub = this.subAgentOf(fact) ?? new SubAgentLog({ sessionId, callId, background, origin });
    for (const record of records) sub.records.push(record);
    this.subAgents.set(keyOf(fact), sub);
  }

  /** Keeps the ids that must be known after their call or sub-agent has ended. */
  #noteIds(record: unknown): void {
    if (!isRecord(record)) return;
    const { kind, id, end, wait, request, records } = record;
    if (kind === "answer" && isRecord(end) && !end.expired) this.answered.add(String(id));
    if (kind === "answer" && record.key) this.answerKeys.add(record.key);
    if (kind === "wait" && isRecord(wait) && !record.answered)
      this.answered.delete(String(wait.id));
    if (kind === "approval" && isRecord(request)) this.#otherIds.add(String(request.id));
    if (kind !== "sub_agent" || !Array.isArray(records)) return;
    this.#otherIds.add(String(record.sessionId));
    for (const inner of records) this.#noteIds(inner);
  }

  /** Hangs an entry whose parent was lost under the last one that survives. */
  #reattach(orphan: TranscriptEntry): TranscriptEntry {
    this.damagedRecords ||= 1;
    this.mayHideStarts = true;
    // If the lost entry was a queued prompt, it has run and must not run again.
    this.#leaveQueue(new Set([orphan.parent]));
    return { ...orphan, parent: this.tree.leaf };
  }

  #spend(usage: Usage): void {
    this.usage = addUsage(this.usage, usage);
    this.turns.spend(usage);
  }

  #enter(status: TurnStatus): void {
    this.turn = status;
    if (status !== "running") this.repliesThisTurn = 0;
  }

  #advance(callId: string, progress: CallProgress): void {
    this.calls.set(callId, { ...this.calls.get(callId), ...progress });
  }

  #leaveQueue(ids: ReadonlySet<unknown>): void {
    const remaining = this.queue.filter(({ id }) => !ids.has(id));
    if (remaining.length < this.queue.length) this.queue = remaining;
  }
}
