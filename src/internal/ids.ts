import { monotonicFactory } from "ulid";

const POOL_BYTES = 1024;
let pool = new Uint8Array(0);
let drawn = 0;

// The library's default asks the system for randomness once per character.
function randomFraction(): number {
  if (drawn === pool.length) {
    pool = crypto.getRandomValues(new Uint8Array(POOL_BYTES));
    drawn = 0;
  }
  return (pool[drawn++] ?? 0) / 256;
}

/** A source of ULIDs that sort in the order they were made. */
export function idSource(): () => string {
  const next = monotonicFactory(randomFraction);
  return () => next();
}
