import type { AgentMessage } from "../../gateway/index.js";
import type { TranscriptEntry, TranscriptRole } from "../contract/transcript.js";
import { isConflict } from "../faults.js";
import type { Config } from "../session/config.js";
import type { Fact, Settings } from "./facts.js";
import { Journal, type JournalListener, type StoredLog } from "./journal.js";
import type { SessionLog } from "./session-log.js";

export type ScribeListener = JournalListener & {
  /** The log changed in memory. */
  changed(): void;
};

const ENTRY_ROLES = { user: "user", assistant: "assistant", toolResult: "tool" } as const;

/** Writes a session's facts. A failed write goes to the listener, so these methods never reject. */
export class Scribe {
  journal: Journal;
  /** While true, the branch may yet be taken back, so subscribers are not told of it. */
  claiming = false;
  #offered: Fact[] | undefined;
  #clashes = 0;

  constructor(
    private readonly config: Config,
    private readonly settings: () => Settings,
    private readonly listener: ScribeListener,
  ) {
    this.journal = new Journal(config.options.sessionId ?? config.newId(), config.store, listener);
  }

  get log(): SessionLog {
    return this.journal.log;
  }

  /** A session with no entry and no queued input writes nothing. */
  get blank(): boolean {
    return this.log.facts.length === 0;
  }

  open(sessionId: string, stored?: StoredLog): void {
    this.journal = new Journal(sessionId, this.config.store, this.listener, stored);
  }

  /** An injected id source may start over in a new process, so ids are made unique to the log. */
  mintId(): string {
    const id = this.config.newId();
    let unique = id;
    while (this.log.usesId(unique)) unique = `${id}-${this.log.facts.length + this.#clashes++}`;
    return unique;
  }

  record(fact: Fact): void {
    this.journal.record(fact);
    if (this.#offered) this.#offered.push(fact);
    else this.listener.changed();
  }

  recordSettings(): void {
    this.record({ kind: "settings", ...this.settings() });
  }

  append(
    content: AgentMessage,
    entry: { id?: string; role?: TranscriptRole; meta?: TranscriptEntry["meta"] } = {},
  ): void {
    this.record({
      kind: "entry",
      id: entry.id ?? this.mintId(),
      parent: this.log.tree.leaf,
      role: entry.role ?? ENTRY_ROLES[content.role],
      content,
      createdAt: new Date(this.config.now()).toISOString(),
      ...(entry.meta && { meta: entry.meta }),
    });
  }

  /** Records history that the host brought. It goes out with the next write. */
  seed(messages: readonly AgentMessage[]): void {
    if (messages.length === 0) return;
    const meta = { seed: true };
    this.#gather(() => {
      for (const message of messages) this.append(message, { meta });
    });
  }

  async store(): Promise<void> {
    await this.journal.flush().catch(() => undefined);
  }

  /** Stores what `write` records, unless another writer has the session: then it is all taken back. */
  async offer(write: () => void): Promise<void> {
    const { journal } = this;
    const facts = this.#gather(write);
    const flushed = journal.flush();
    this.listener.changed();
    try {
      await flushed;
    } catch (error) {
      if (!isConflict(error)) return;
      journal.retract(facts);
      this.listener.changed();
    }
  }

  /** The offer that opens a piece of work: it takes the lock and proves the log current. */
  async claim(write: () => void): Promise<void> {
    this.claiming = true;
    await this.offer(write);
    this.claiming = false;
    this.listener.changed();
  }

  #gather(write: () => void): readonly Fact[] {
    const facts: Fact[] = [];
    this.#offered = facts;
    try {
      if (!this.log.settings) this.recordSettings();
      if (this.log.suspect) this.record({ kind: "salvaged" });
      write();
    } finally {
      this.#offered = undefined;
    }
    return facts;
  }
}
