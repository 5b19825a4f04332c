import type { AgentMessage, ToolResultMessage } from "../../gateway/index.js";
import { occupancyOf, toolCallsOf, usageIn } from "../../gateway/internal.js";
import { messageOf } from "../../internal/index.js";
import type { TranscriptEntry, TranscriptRole } from "../contract/transcript.js";
import { vanished } from "../faults.js";
import { type Fact, readFact, unreadable } from "./records.js";

/** Gives the record at a position again, at once. `undefined` if the log no longer has it. */
export type Reread = (position: number) => unknown;

/** The start of a long log, which was condensed away. It stays in the store until it is needed. */
export class Archive {
  /** How many records it has. */
  count = 0;

  constructor(
    private readonly sessionId: string,
    private readonly reread: Reread,
  ) {}

  factAt(position: number): Fact | undefined {
    let record: unknown;
    try {
      record = this.reread(position);
    } catch (cause) {
      throw unreadable(this.sessionId, messageOf(cause), cause);
    }
    if (record === undefined) throw this.#vanished();
    return readFact(this.sessionId, record);
  }

  entryAt(position: number, id: string): TranscriptEntry {
    const fact = this.factAt(position);
    if (fact?.kind !== "entry" || fact.id !== id) throw this.#vanished();
    return fact;
  }

  /** Each fact with its position. An entry that is not `known` shows that this is another log. */
  *facts(known: ReadonlyMap<string, unknown>): Generator<readonly [Fact, number]> {
    for (let position = 0; position < this.count; position++) {
      const fact = this.factAt(position);
      if (fact?.kind === "entry" && !known.has(fact.id)) throw this.#vanished();
      if (fact) yield [fact, position];
    }
  }

  #vanished(): Error {
    const reason = "its log has vanished, whole or in part. It was deleted, moved or replaced";
    return unreadable(this.sessionId, reason, vanished(this.sessionId));
  }
}

/** What the store said, when an archive could not be read. */
export function causeOf(error: unknown): unknown {
  return (error instanceof Error && error.cause) || error;
}

const NO_CALLS: readonly string[] = [];

/**
 * An entry of the archive. It has what a turn needs to know of every entry, and reads the rest
 * back on first use. So a walk over a whole branch should ask for `content` or `meta` sparingly.
 */
export class ArchivedEntry implements TranscriptEntry {
  readonly id: string;
  readonly role: TranscriptRole;
  readonly callIds: readonly string[];
  readonly contextTokens: number | undefined;
  readonly #archive: Archive;
  readonly #position: number;
  #whole: TranscriptEntry | undefined;
  #result: ToolResultMessage | undefined;

  constructor(
    entry: TranscriptEntry,
    readonly parent: string | null,
    archive: Archive,
    position: number,
  ) {
    this.id = entry.id;
    this.role = entry.role;
    this.callIds = callIdsOf(entry);
    this.contextTokens = contextTokensAt(entry);
    this.#archive = archive;
    this.#position = position;
  }

  get isLoaded(): boolean {
    return this.#whole !== undefined;
  }

  get content(): AgentMessage {
    return this.load().content;
  }

  get createdAt(): string {
    return this.load().createdAt;
  }

  get meta(): TranscriptEntry["meta"] {
    return this.load().meta;
  }

  /** Tools look through all past results for their `details`, so the text is left until it is asked for. */
  get result(): ToolResultMessage | undefined {
    if (this.role !== "tool") return undefined;
    if (this.#result) return this.#result;
    const { content } = this.#whole ?? this.#archive.entryAt(this.#position, this.id);
    if (content.role === "toolResult")
      this.#result = this.#whole ? content : withContentOnDisk(content, this);
    return this.#result;
  }

  load(): TranscriptEntry {
    this.#whole ??= this.#archive.entryAt(this.#position, this.id);
    return this.#whole;
  }
}

const READ_BACK = Symbol("readBack");

/** Shared, since a getter of its own would make each result three times as large. */
const CONTENT_ON_DISK = {
  enumerable: true,
  get(this: { [READ_BACK](): AgentMessage }): unknown {
    return this[READ_BACK]().content;
  },
};

function withContentOnDisk(
  { content: _content, ...rest }: ToolResultMessage,
  entry: ArchivedEntry,
): ToolResultMessage {
  return Object.defineProperties(rest as ToolResultMessage, {
    [READ_BACK]: { value: () => entry.content },
    content: CONTENT_ON_DISK,
  });
}

export function isInMemory(entry: TranscriptEntry): boolean {
  return !(entry instanceof ArchivedEntry) || entry.isLoaded;
}

export function callIdsOf(entry: TranscriptEntry): readonly string[] {
  if (entry instanceof ArchivedEntry) return entry.callIds;
  const calls = toolCallsOf(entry.content);
  return calls.length === 0 ? NO_CALLS : calls.map(({ id }) => id);
}

/** How full the context was after an entry, if it says. */
export function contextTokensAt(entry: TranscriptEntry): number | undefined {
  if (entry instanceof ArchivedEntry) return entry.contextTokens;
  const { role, content, meta } = entry;
  if (role === "condense")
    return meta?.messages && typeof meta.tokens === "number" ? meta.tokens : undefined;
  return (content.role === "assistant" && occupancyOf(usageIn(content.usage))) || undefined;
}

export function resultsIn(entries: readonly TranscriptEntry[]): ToolResultMessage[] {
  return entries.flatMap((entry) => {
    if (entry instanceof ArchivedEntry) return entry.result ?? [];
    return entry.content.role === "toolResult" ? entry.content : [];
  });
}
