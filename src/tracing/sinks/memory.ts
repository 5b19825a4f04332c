import type { Segment, Sink } from "../contract.js";

/** A sink that can be read back. */
export interface MemorySink extends Sink {
  /** What it holds, in the order that the segments ended. */
  segments(): Segment[];
  clear(): void;
}

/** Keeps the latest `limit` segments, 10,000 by default. */
export function memorySink({ limit = 10_000 }: { readonly limit?: number } = {}): MemorySink {
  if (!(limit >= 1)) throw new RangeError(`limit must be at least 1, but is ${limit}.`);
  let held: Segment[] = [];
  return {
    write(segment) {
      // Trimmed in batches, so that a write takes constant time on average.
      if (held.push(segment) >= 2 * limit) held = held.slice(-limit);
    },
    segments: () => held.slice(-limit),
    clear() {
      held = [];
    },
  };
}
