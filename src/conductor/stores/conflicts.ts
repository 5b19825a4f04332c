import { ConductorError } from "../conductor-error.js";

/** Someone else holds the session's lock. */
export function lockHeld(sessionId: string): ConductorError {
  return new ConductorError("conflict", `Session "${sessionId}" is in use by another writer.`);
}

/** The writer's own lock was taken away. */
export function lockLost(sessionId: string): ConductorError {
  return new ConductorError("conflict", `The lock on session "${sessionId}" was taken away.`);
}

/** Refuses a writer that has not seen the whole log. */
export function checkExpected(sessionId: string, count: number, expected: number): void {
  if (count === expected) return;
  throw new ConductorError(
    "conflict",
    `Session "${sessionId}" holds ${count} records, not the ${expected} expected. Resume it to catch up.`,
  );
}
