import { ConductorError } from "./conductor-error.js";

const SESSION_ID = /^[A-Za-z0-9_][\w.-]{0,127}$/;

/** Refuses an id that could not be a plain file name, so that none escapes a store's folder. */
export function checkSessionId(sessionId: unknown): asserts sessionId is string {
  if (typeof sessionId === "string" && SESSION_ID.test(sessionId)) return;
  throw new ConductorError(
    "invalid_option",
    `${JSON.stringify(sessionId)} cannot be a sessionId. Use 1 to 128 letters, digits, "_", "-" or ".", not starting with "-" or ".".`,
  );
}
