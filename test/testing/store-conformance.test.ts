import { expect, test } from "vitest";
import type { TranscriptRecord, TranscriptStore } from "../../src/conductor/contract/transcript.js";
import { memoryStore } from "../../src/conductor/stores/memory-store.js";
import { storeConformance } from "../../src/testing/store-conformance.js";

type Store = Required<TranscriptStore>;
const lengthOf = async (store: Store, id: string) => (await store.read(id))?.length ?? 0;

const mangling =
  (change: (value: unknown) => unknown) =>
  (store: Store): Partial<Store> => ({
    append: async (id, records, expected) =>
      store.append(id, JSON.parse(JSON.stringify(records, (_, value) => change(value))), expected),
  });
const manglingText = (change: (text: string) => string) =>
  mangling((value) => (typeof value === "string" ? change(value) : value));

/** The check that must fail, and the fault that makes it. */
const FAULTS: Record<string, (store: Store) => Partial<Store>> = {
  "reads an unknown session": (store) => ({ read: async (id) => (await store.read(id)) ?? [] }),
  "keeps appends in order": (store) => ({
    read: async (id) => (await store.read(id))?.toReversed(),
  }),
  "keeps NUL": manglingText((text) => text.replaceAll("\0", "")),
  "keeps lone surrogates": manglingText((text) => text.toWellFormed()),
  "keeps line separators": manglingText((text) => text.replaceAll("\u2028", "\n")),
  "keeps a record of 5 MB": manglingText((text) => text.slice(0, 65_535)),
  "keeps the order of keys": mangling((value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value,
  ),
  "refuses an append that expects another length": (store) => ({
    append: async (id, records) => store.append(id, records, await lengthOf(store, id)),
  }),
  "adds all of an append or none": (store) => ({
    async append(id, records, expected) {
      for (const record of records)
        await store.append(id, [JSON.parse(JSON.stringify(record))], expected++);
    },
  }),
  "lets exactly one of several racing appends win": () => {
    const log: TranscriptRecord[] = [];
    return {
      read: async () => [...log],
      async append(_, records, expected) {
        if (log.length !== expected) throw Object.assign(new Error("stale"), { code: "conflict" });
        await null;
        log.push(...records);
      },
    };
  },
  "refuses a held lock": () => ({ acquire: async () => ({ release: async () => {} }) }),
  "lists a session's first prompt": (store) => ({
    list: async () =>
      (await store.list()).map(({ sessionId, updatedAt }) => ({ sessionId, updatedAt })),
  }),
  "removes one session": () => ({ remove: async () => {} }),
};

test.each(Object.entries(FAULTS))("fails a store unless it %s", async (check, fault) => {
  const broken = () => {
    const store = memoryStore();
    return { ...store, ...fault(store) };
  };
  await expect(storeConformance(broken)).rejects.toThrow(`\n- ${check}`);
});

test("skips the checks of methods that a store lacks", async () => {
  const { passed, skipped } = await storeConformance(async () => {
    const { read, append } = memoryStore();
    return { read, append };
  });
  expect(passed).toContain("keeps appends in order");
  expect(skipped).toContain("refuses to remove a locked session");
});

test("names every failure, and a refusal that lacks the conflict code", async () => {
  const error = await storeConformance(() => {
    const store = memoryStore();
    return {
      ...store,
      acquire: (id) => store.acquire(id).catch(() => Promise.reject(new Error("busy"))),
    };
  }).catch((thrown) => thrown);
  expect(error.errors).toHaveLength(3);
  expect(error.message).toMatch(/^The store failed 3 of \d+ checks:\n/);
  expect(error.message).toContain('should have the code "conflict": busy');
});

test("fails a store that never answers", async () => {
  const never = () => new Promise<never>(() => {});
  const run = storeConformance(() => ({ read: never, append: never }), { timeoutMs: 1 });
  await expect(run).rejects.toThrow("No answer within 1 ms");
});

test("can run again on a store that others use, and leaves it as it was", async () => {
  const shared = memoryStore();
  await shared.append("theirs", [{ schema: "s", kind: "k" }], 0);
  await storeConformance(() => shared);
  expect((await shared.list()).map(({ sessionId }) => sessionId)).toEqual(["theirs"]);
});
