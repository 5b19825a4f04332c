import type { SessionInfo, TranscriptStore } from "../../conductor/index.js";
import { entry, expectConflict, expectSame, race, type StoreCheck, settings } from "./support.js";

type Store = Required<TranscriptStore>;

// A lock that a failed check left held could keep a connection, and so the test run, alive.
async function holding(store: Store, id: string, work?: () => Promise<void>): Promise<void> {
  const lock = await store.acquire(id);
  try {
    await work?.();
    expectSame("`lost.aborted` of a held lock", lock.lost?.aborted ?? false, false);
  } finally {
    await lock.release();
  }
}

async function listed(store: Store, id: string): Promise<SessionInfo | undefined> {
  return (await store.list()).find((info) => info.sessionId === id);
}

/** What `acquire` must do. */
export const LOCK_CHECKS: readonly StoreCheck[] = [
  {
    name: "refuses a held lock, and gives it again once released",
    needs: ["acquire"],
    async run(store, id) {
      await holding(store, id, () => expectConflict("A second acquire", () => holding(store, id)));
      await holding(store, id);
    },
  },
  {
    name: "locks each session on its own, without creating it",
    needs: ["acquire"],
    async run(store, id, otherId) {
      await holding(store, id, () => holding(store, otherId));
      expectSame("The log", await store.read(id), undefined);
    },
  },
  {
    name: "appends, reads and checks the length under a lock",
    needs: ["acquire"],
    async run(store, id) {
      const records = [entry("one")];
      await holding(store, id, async () => {
        await store.append(id, records, 0);
        await expectConflict("A stale append", () => store.append(id, [entry("x")], 0));
        expectSame("The log", await store.read(id), records);
      });
    },
  },
  {
    name: "lets exactly one of several racing acquires win",
    needs: ["acquire"],
    async run(store, id) {
      const winners = await race(Array.from({ length: 8 }, () => () => store.acquire(id)));
      await Promise.all(winners.map((lock) => lock.release()));
      expectSame("The number of winners", winners.length, 1);
    },
  },
  {
    name: "does not free the next owner's lock on a repeated release",
    needs: ["acquire"],
    async run(store, id) {
      const first = await store.acquire(id);
      await first.release();
      await holding(store, id, async () => {
        await first.release();
        await expectConflict("A third acquire", () => holding(store, id));
      });
    },
  },
];

/** What `list` must do. */
export const LIST_CHECKS: readonly StoreCheck[] = [
  {
    name: "lists a session's first prompt and latest name",
    needs: ["list"],
    async run(store, id) {
      const opening = [settings("Old"), entry("$ ls", "note"), entry("Fix\nthe bug")];
      await store.append(id, opening, 0);
      await store.append(id, [entry("Thanks"), settings("New"), entry("More")], 3);
      const info = await listed(store, id);
      expectSame("firstPrompt", info?.firstPrompt, "Fix the bug");
      expectSame("name", info?.name, "New");
      await store.append(id, [settings()], 6);
      expectSame("name, after settings without one", (await listed(store, id))?.name, undefined);
    },
  },
  {
    name: "lists each session once, the latest changed first",
    needs: ["list"],
    async run(store, id, otherId) {
      await store.append(id, [entry("one")], 0);
      await store.append(otherId, [entry("a\u0000 \ud83d"), settings("b\u0000")], 0);
      await store.append(id, [entry("two")], 1);
      const ours = (await store.list()).filter(({ sessionId }) => sessionId.startsWith(id));
      expectSame("The ids", ours.map(({ sessionId }) => sessionId).sort(), [id, otherId]);
      const times = ours.map(({ updatedAt }) => updatedAt);
      const inIso = times.every((time) => /^\d{4}-\d\d-\d\dT/.test(time));
      expectSame("Whether updatedAt is in ISO 8601", inIso, true);
      const instants = times.map(Date.parse);
      expectSame(
        "The order of updatedAt",
        instants,
        instants.toSorted((a, b) => b - a),
      );
    },
  },
];

/** What `remove` must do. */
export const REMOVE_CHECKS: readonly StoreCheck[] = [
  {
    name: "removes one session, whose id can then be used again",
    needs: ["remove"],
    async run(store, id, otherId) {
      await store.remove(id);
      await store.append(id, [entry("gone")], 0);
      await store.append(otherId, [entry("kept")], 0);
      await store.remove(id);
      expectSame("The removed log", await store.read(id), undefined);
      expectSame("The other log's length", (await store.read(otherId))?.length, 1);
      const fresh = [entry("again")];
      await store.append(id, fresh, 0);
      expectSame("The new log", await store.read(id), fresh);
    },
  },
  {
    name: "does not list a removed session",
    needs: ["remove", "list"],
    async run(store, id) {
      await store.append(id, [entry("gone")], 0);
      await store.remove(id);
      expectSame("The listing", await listed(store, id), undefined);
    },
  },
  {
    name: "refuses to remove a locked session",
    needs: ["remove", "acquire"],
    async run(store, id) {
      await store.append(id, [entry("kept")], 0);
      await holding(store, id, () => expectConflict("Removing it", () => store.remove(id)));
      expectSame("The log's length", (await store.read(id))?.length, 1);
    },
  },
];
