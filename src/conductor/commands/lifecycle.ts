import { messageOf } from "../../internal/index.js";
import { ConductorError } from "../conductor-error.js";
import type { DisposeOptions, ResumeOptions } from "../contract/inputs.js";
import { damageFault, isConflict, storeFault } from "../faults.js";
import type { Session } from "../session/session.js";
import { checkSessionId } from "../session-id.js";
import { unreadable } from "../transcript/facts.js";
import type { StoredLog } from "../transcript/journal.js";
import { SessionLog } from "../transcript/session-log.js";
import { requireIdle, requireOpen } from "./guards.js";

type Destination = { readonly sessionId: string; readonly stored?: StoredLog };

export async function resume(
  session: Session,
  sessionId: string,
  { create = false }: ResumeOptions = {},
): Promise<void> {
  requireIdle(session, "resume");
  checkSessionId(sessionId);
  await switchTo(session, async () => {
    const records = await read(session, sessionId);
    if (records) {
      const log = SessionLog.read(sessionId, records);
      return { sessionId, stored: { log, count: records.length } };
    }
    if (create) return { sessionId };
    const message = `There is no stored session "${sessionId}". Check the id and the store, or pass { create: true }.`;
    throw new ConductorError("unknown_session", message);
  });
}

export async function newSession(session: Session): Promise<void> {
  while (session.switching) await session.switching;
  requireOpen(session);
  await switchTo(session, async () => {
    session.announcer.idleOwed = true;
    return { sessionId: session.config.newId() };
  });
}

export async function flush(session: Session): Promise<void> {
  while (session.switching) await session.switching;
  await session.scribe.store();
  const { failure } = session.scribe.journal;
  if (failure) throw notStored(failure.error);
}

export function dispose(session: Session, { graceMs }: DisposeOptions = {}): Promise<void> {
  session.disposal ??= (async () => {
    const { toolkit, announcer } = session;
    while (session.switching) await session.switching;
    if (graceMs !== undefined) await session.runner.interrupt(graceMs);
    await stopWork(session);
    try {
      await storeUnlessTakenOver(session);
    } finally {
      await toolkit.lifetime.end();
      announcer.rest();
      announcer.hub.close();
      session.detachAgent();
    }
  })();
  return session.disposal;
}

async function read(
  { config }: Session,
  sessionId: string,
): Promise<readonly unknown[] | undefined> {
  try {
    return await config.store.read(sessionId);
  } catch (cause) {
    throw unreadable(sessionId, messageOf(cause).replace(/\.$/, ""), cause);
  }
}

function notStored(cause: unknown): ConductorError {
  const code = isConflict(cause) ? "conflict" : "persistence";
  return new ConductorError(code, storeFault(cause).message, { cause });
}

/** After a conflict the session is another writer's, and a fault has said so. */
async function storeUnlessTakenOver({ scribe }: Session): Promise<void> {
  const { journal } = scribe;
  if (!isConflict(journal.failure?.error)) await scribe.store();
  if (journal.failure && !isConflict(journal.failure.error)) throw notStored(journal.failure.error);
}

/** Ends the running turn and leaves the queue as it is. */
async function stopWork({ runner, scribe }: Session): Promise<void> {
  runner.leaving = true;
  runner.abort();
  await runner.rested();
  await scribe.journal.quiet();
}

/** Nothing changes unless the old session is safely stored and the new one is found. */
async function switchTo(session: Session, find: () => Promise<Destination>): Promise<void> {
  const { runner, announcer, scribe } = session;
  let switched = (): void => undefined;
  session.switching = new Promise((resolve) => {
    switched = resolve;
  });
  let arrive = (): void => undefined;
  try {
    await stopWork(session);
    if (scribe.journal.failure) await storeUnlessTakenOver(session);
    const destination = await find();
    if (destination.sessionId !== scribe.journal.sessionId) await session.toolkit.leaveSession();
    arrive = () => open(session, destination);
  } finally {
    announcer.hub.batch(() => {
      arrive();
      runner.leaving = false;
      session.switching = undefined;
      announcer.rest();
    });
    switched();
  }
}

function open(session: Session, { sessionId, stored }: Destination): void {
  const { scribe, preferences, bridge, announcer } = session;
  scribe.open(sessionId, stored);
  preferences.restore(scribe.log.settings);
  bridge.rebind();
  announcer.busy = false;
  announcer.dispatch({ type: "settled" });
  if (scribe.log.damagedRecords > 0) announcer.fault(damageFault(scribe.log.damagedRecords));
}
