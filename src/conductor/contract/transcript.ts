import type { AgentMessage } from "../../gateway/index.js";

/** The format of the records that this version writes. */
export const TRANSCRIPT_SCHEMA = "indus/transcript@1";

/** The type of {@link TRANSCRIPT_SCHEMA}. */
export type TranscriptSchema = typeof TRANSCRIPT_SCHEMA;

/** Every role that an entry can have. */
export const TRANSCRIPT_ROLES = [
  "user",
  "assistant",
  "tool",
  "system",
  "condense",
  "note",
] as const;

/** What an entry is to its session. */
export type TranscriptRole = (typeof TRANSCRIPT_ROLES)[number];

/** One node of a session's tree. */
export type TranscriptEntry = {
  readonly id: string;
  readonly parent: string | null;
  readonly role: TranscriptRole;
  readonly content: AgentMessage;
  readonly createdAt: string;
  readonly meta?: Readonly<Record<string, unknown>>;
};

/**
 * One JSON record of a session's log, which a store keeps as it is. A store that cannot parse a
 * record returns `{ schema, kind: "damaged" }` in its place.
 */
export type TranscriptRecord = {
  readonly schema: string;
  readonly kind: string;
  readonly [field: string]: unknown;
};

/** What a list of sessions shows of each. */
export type SessionInfo = {
  readonly sessionId: string;
  /** The `name` of the log's last `settings` record, which is restated after every turn. */
  readonly name?: string;
  /** When the log last changed, in ISO 8601. */
  readonly updatedAt: string;
  /** The start of the first `user` entry's text, on one line. */
  readonly firstPrompt?: string;
};

/** The sole right to write one session. */
export type SessionLock = {
  release(): Promise<void>;
  /** Aborts if the lock is taken away. */
  readonly lost?: AbortSignal;
};

/**
 * Where sessions are kept. `read` and `append` are enough; add `acquire` if processes share the
 * store. A conflict is reported by rejecting with any error whose `code` is `"conflict"`.
 */
export interface TranscriptStore {
  /** The whole log in order, or `undefined` for an unknown session. */
  read(sessionId: string): Promise<readonly TranscriptRecord[] | undefined>;
  /** Adds all of the records or none. A conflict unless the log holds `expected` records. */
  append(sessionId: string, records: readonly TranscriptRecord[], expected: number): Promise<void>;
  /** Takes the session's lock. A conflict if someone holds it. */
  acquire?(sessionId: string): Promise<SessionLock>;
  /** Every session, the latest changed first. */
  list?(): Promise<readonly SessionInfo[]>;
  /** Deletes a session, if it exists. A conflict while its lock is held. */
  remove?(sessionId: string): Promise<void>;
}
