import type { AgentMessage } from "../../gateway/index.js";
import { once } from "../../internal/index.js";
import type { EntryMessage } from "../contract/detail-signals.js";
import type { TranscriptEntry } from "../contract/transcript.js";
import { isInMemory, resultsIn } from "../log/archive.js";
import type { SessionLog } from "../log/fold.js";
import type { Branch } from "../log/tree.js";
import { Versions } from "../log/versions.js";

/** Messages that cost too much to list for nobody. */
export type DeferredMessages = {
  all(): readonly EntryMessage[];
  /** Present if some are on disk: those in memory, and of the others only the tools' results. */
  readonly outline?: () => readonly AgentMessage[];
};

/** The entries of a log's current branch, as subscribers hear of them. It serves that one branch. */
export class EntryMessages {
  readonly branch: Branch;
  readonly #log: SessionLog;
  readonly #hasForks: boolean;
  #versions: Versions | undefined;

  constructor(log: SessionLog) {
    this.#log = log;
    this.branch = log.tree.branch;
    this.#hasForks = log.tree.entries.size > this.branch.entries.length;
  }

  of(entry: TranscriptEntry): EntryMessage {
    const { turns, cache } = this.#log;
    const { id, role, content, meta } = entry;
    const cacheMiss = cache.misses.size > 0 && cache.misses.get(id);
    const message: EntryMessage = {
      entryId: id,
      role,
      message: content,
      ...(cacheMiss && { cacheMiss }),
      ...(meta?.rewritten === true && { rewritten: true }),
      ...(meta?.denied === true && { denied: true }),
      ...(typeof meta?.background === "string" && { background: meta.background }),
      ...(typeof meta?.requestId === "string" && { requestId: meta.requestId }),
    };
    if (role !== "user") return message;
    this.#findVersions();
    const [versions, afterStop] = [this.#versions?.of(entry), turns.of(id)?.afterStop];
    return Object.assign(message, versions && { versions }, afterStop && { afterStop });
  }

  /** Those that the branch has now. */
  soFar(): DeferredMessages {
    const { length } = this.branch.entries;
    const entries = (): TranscriptEntry[] => this.branch.entries.slice(0, length);
    const outline = (): AgentMessage[] =>
      entries().flatMap((entry) => (isInMemory(entry) ? entry.content : resultsIn([entry])));
    const all = once(() => entries().map((entry) => this.of(entry)));
    if (this.branch.entries.every(isInMemory)) return { all };
    // They may be listed only after a later fork.
    this.#findVersions();
    return { all, outline };
  }

  #findVersions(): void {
    if (this.#hasForks) this.#versions ??= new Versions(this.#log.tree);
  }
}
