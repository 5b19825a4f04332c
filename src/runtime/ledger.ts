import { checkCount } from "./check-options.js";
import type { AgentEvent } from "./contract.js";

/** One recorded event. `seq` counts from 1 and has no gaps. */
export type LedgerEntry = { readonly seq: number; readonly at: number; readonly event: AgentEvent };

/** What a ledger keeps. */
export type RunLedgerOptions = {
  /** How many of the latest events it holds. Default 1,000. */
  readonly capacity?: number;
  /** Also records deltas and progress, which soon crowd out the rest. Default false. */
  readonly deltas?: boolean;
  readonly now?: () => number;
};

/** The latest events of an agent, for a late reader or a bug report. */
export interface RunLedger {
  /** Adds an event. It can be passed to `subscribe` as it is. */
  record(event: AgentEvent): void;
  /** The entries held whose `seq` is above `after`, oldest first. */
  entries(after?: number): readonly LedgerEntry[];
  /** How many entries have made room for newer ones. */
  dropped(): number;
}

/** Creates a ledger of fixed capacity. Give it to `createAgent` as `ledger`. */
export function createRunLedger(options: RunLedgerOptions = {}): RunLedger {
  const { capacity = 1000, deltas = false, now = Date.now } = options;
  checkCount("capacity", capacity);
  const ring: LedgerEntry[] = [];
  let count = 0;
  return {
    record(event) {
      if (!deltas && ("delta" in event || event.type === "tool_progress")) return;
      ring[count % capacity] = { seq: count + 1, at: now(), event };
      count++;
    },
    entries(after = 0) {
      const oldest = count % capacity;
      return [...ring.slice(oldest), ...ring.slice(0, oldest)].filter(({ seq }) => seq > after);
    },
    dropped: () => count - ring.length,
  };
}
