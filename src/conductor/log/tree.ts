import type { AgentMessage, ToolCall } from "../../gateway/index.js";
import { openCalls, toolCallsOf } from "../../gateway/internal.js";
import type { TranscriptEntry } from "../contract/transcript.js";
import { ArchivedEntry, callIdsOf, contextTokensAt, isInMemory } from "./archive.js";

/** A condense entry's `meta.messages`: kept messages by entry id, new ones inline. */
export type Replacement = readonly (string | AgentMessage)[];

/** The path from the root to the leaf. It grows in place; moving the leaf makes a new one. */
export type Branch = {
  readonly entries: TranscriptEntry[];
  /** What the model sees: the latest replacement, and all that came after it. */
  messages: AgentMessage[];
  /** A copy of `messages` to hand out, until they change. */
  snapshot?: readonly AgentMessage[];
  callIds?: Set<string>;
  /** Usage reported before this index of `messages` was measured on a longer history. */
  measuredFrom: number;
  contextTokens: number;
};

type CallPlace = { readonly replyId: string; readonly index: number; readonly isOpen: boolean };

/** A session's entries, and which of them is the leaf. */
export class Tree {
  readonly entries = new Map<string, TranscriptEntry>();
  #places: Map<string, CallPlace> | undefined;
  #leaf: string | null = null;
  #branch: Branch | undefined = emptyBranch();

  get leaf(): string | null {
    return this.#leaf;
  }

  /** Rebuilt on demand, so that replaying a log with many forks walks only the last branch. */
  get branch(): Branch {
    this.#branch ??= this.#rebuild();
    return this.#branch;
  }

  /** Entries of the branch, among them each one whose message the model sees. */
  get entriesInMemory(): TranscriptEntry[] {
    return this.branch.entries.filter(isInMemory);
  }

  /** What the model sees, as a copy for the host that later entries do not change. */
  get snapshot(): readonly AgentMessage[] {
    const { branch } = this;
    branch.snapshot ??= branch.messages.slice();
    return branch.snapshot;
  }

  /**
   * The ids that a new call may not have: those of the branch, and the numbered ones of any branch.
   * A provider's own id may come again after a fork, as when a recording is replayed.
   */
  get callIds(): ReadonlySet<string> {
    const { branch } = this;
    // Gathered on first use, so that resuming does not pay for it.
    branch.callIds ??= new Set([
      ...branch.entries.flatMap(callIdsOf),
      ...[...this.entries.values()].flatMap(callIdsOf).filter((id) => /^call_\d+$/.test(id)),
    ]);
    return branch.callIds;
  }

  has(id: string | null): boolean {
    return id === null || id === this.#leaf || this.entries.has(id);
  }

  add(entry: TranscriptEntry): void {
    const { content } = entry;
    if (content.role !== "toolResult" || entry.parent !== this.#leaf) this.#places = undefined;
    else {
      const place = this.#places?.get(content.toolCallId);
      if (place) this.#places?.set(content.toolCallId, { ...place, isOpen: false });
    }
    if (entry.parent !== this.#leaf) this.#branch = undefined;
    else if (this.#branch) this.#extend(this.#branch, entry);
    this.entries.set(entry.id, entry);
    this.#leaf = entry.id;
  }

  addArchived(entry: ArchivedEntry): void {
    this.entries.set(entry.id, entry);
    this.moveTo(entry.id);
  }

  /** Reads back all that the next turn needs, so that nothing fails midway if the log vanishes. */
  loadLive(): void {
    const { entries } = this.branch;
    const round = entries.findLastIndex(isPromptOrReply);
    load(entries.slice(Math.max(0, round)));
  }

  /** Reads back the branch that ends at `leaf`. */
  loadBranch(leaf: string | null): void {
    load(this.towardsRoot(leaf));
  }

  moveTo(leaf: string | null): void {
    this.#leaf = leaf;
    this.#places = undefined;
    this.#branch = undefined;
  }

  /** The latest prompt, reply or result: notes and condense markers do not move a turn on. */
  lastStep(): TranscriptEntry | undefined {
    return this.#latest(isStep);
  }

  /** The latest prompt or reply and the results after it, as stored, whatever was condensed since. */
  latestRound(): AgentMessage[] {
    const round: AgentMessage[] = [];
    for (let entry = this.#get(this.#leaf); entry; entry = this.#get(entry.parent)) {
      if (isStep(entry)) round.push(entry.content);
      if (isPromptOrReply(entry)) break;
    }
    return round.reverse();
  }

  /** The calls of the latest reply that have no result. */
  openCalls(): ToolCall[] {
    return openCalls(this.latestRound());
  }

  /** Where a call of the latest reply stands. It costs the same however many calls that made. */
  placeOf(callId: string): CallPlace | undefined {
    this.#places ??= this.#findPlaces();
    return this.#places.get(callId);
  }

  #findPlaces(): Map<string, CallPlace> {
    const places = new Map<string, CallPlace>();
    const reply = this.latestPromptOrReply();
    if (!reply) return places;
    const open = new Set(this.openCalls());
    toolCallsOf(reply.content).forEach((call, index) => {
      places.set(call.id, { replyId: reply.id, index, isOpen: open.has(call) });
    });
    return places;
  }

  latestPromptOrReply(): TranscriptEntry | undefined {
    return this.#latest(isPromptOrReply);
  }

  #latest(isWanted: (entry: TranscriptEntry) => boolean): TranscriptEntry | undefined {
    let entry = this.#get(this.#leaf);
    while (entry && !isWanted(entry)) entry = this.#get(entry.parent);
    return entry;
  }

  *towardsRoot(from = this.#leaf): Generator<TranscriptEntry> {
    for (let entry = this.#get(from); entry; entry = this.#get(entry.parent)) yield entry;
  }

  #get(id: string | null): TranscriptEntry | undefined {
    return id === null ? undefined : this.entries.get(id);
  }

  /** What came before the latest replacement is not looked into, since it may be archived. */
  #rebuild(): Branch {
    const entries = [...this.towardsRoot()].reverse();
    const latest = entries.findLastIndex((it) => it.role === "condense" && it.meta?.messages);
    const live = entries.splice(Math.max(0, latest));
    const branch = { ...emptyBranch(), entries };
    for (const entry of entries)
      branch.contextTokens = contextTokensAt(entry) ?? branch.contextTokens;
    for (const entry of live) this.#extend(branch, entry);
    return branch;
  }

  #extend(branch: Branch, entry: TranscriptEntry): void {
    const { role, content, meta } = entry;
    branch.entries.push(entry);
    branch.snapshot = undefined;
    branch.contextTokens = contextTokensAt(entry) ?? branch.contextTokens;
    if (branch.callIds) for (const id of callIdsOf(entry)) branch.callIds.add(id);
    if (role === "condense") {
      const replacement = meta?.messages as Replacement | undefined;
      // One that describes no list only marks a place.
      if (!replacement) return;
      branch.messages = replacement.flatMap((item) =>
        typeof item === "string" ? (this.#get(item)?.content ?? []) : item,
      );
      branch.measuredFrom = branch.messages.length;
      return;
    }
    branch.messages.push(content);
  }
}

function load(entries: Iterable<TranscriptEntry>): void {
  for (const entry of entries) if (entry instanceof ArchivedEntry) entry.load();
}

function emptyBranch(): Branch {
  return { entries: [], messages: [], measuredFrom: 0, contextTokens: 0 };
}

function isPromptOrReply({ role }: TranscriptEntry): boolean {
  return role === "user" || role === "assistant";
}

function isStep({ role }: TranscriptEntry): boolean {
  return role === "user" || role === "assistant" || role === "tool";
}
