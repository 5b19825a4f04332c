import { ConductorError } from "../conductor-error.js";
import type { Session } from "../session/session.js";

export function isBusy({ runner, switching }: Session): boolean {
  return runner.working || switching !== undefined;
}

export function requireOpen({ disposal }: Session): void {
  if (disposal)
    throw new ConductorError("disposed", "This conductor is disposed. Create a new one.");
}

/** For synchronous changes, which cannot wait to learn which session they belong to. */
export function requireSettledSession(session: Session, method: string): void {
  requireOpen(session);
  if (!session.switching) return;
  throw new ConductorError(
    "busy",
    `${method}() must wait for resume() or newSession() to resolve.`,
  );
}

export function requireIdle(session: Session, method: string): void {
  requireOpen(session);
  if (!isBusy(session)) return;
  throw new ConductorError(
    "busy",
    `${method}() cannot run while the session is busy. Await whenIdle() first, or abort().`,
  );
}
