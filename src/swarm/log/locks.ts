import type { SessionLock, TranscriptStore } from "../../conductor/index.js";
import { codeOf, messageOf, sleep } from "../../internal/index.js";
import { CrewError } from "../crew-error.js";

const RETRY_MS = 100;

/** Gives nothing if the lock is held. A store without locks is not shared, so it always grants. */
export async function tryAcquire(
  store: TranscriptStore,
  id: string,
): Promise<SessionLock | undefined> {
  try {
    return (await store.acquire?.(id)) ?? { release: async () => undefined };
  } catch (cause) {
    if (codeOf(cause) === "conflict") return undefined;
    throw new CrewError("persistence", `"${id}" could not be locked: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** Waits for a lock's owner to let go or to lose its lease, which no event announces. Gives nothing after an abort. */
export async function awaitLock(
  store: TranscriptStore,
  id: string,
  signal: AbortSignal,
): Promise<SessionLock | undefined> {
  for (;;) {
    const lock = await tryAcquire(store, id);
    if (lock || signal.aborted) return lock;
    await sleep(RETRY_MS, signal).catch(() => undefined);
  }
}

/** Runs work that must stop if the lock is lost, and lets go afterwards. */
export async function holding<T>(
  lock: SessionLock,
  signal: AbortSignal,
  onError: (error: unknown) => void,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  try {
    return await work(lock.lost ? AbortSignal.any([signal, lock.lost]) : signal);
  } finally {
    await lock.release().catch(onError);
  }
}
