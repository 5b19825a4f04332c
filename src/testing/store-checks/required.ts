import { TRANSCRIPT_SCHEMA, type TranscriptRecord } from "../../conductor/index.js";
import { entry, expectConflict, expectSame, race, type StoreCheck } from "./support.js";

function roundTrip(name: string, makeRecords: () => TranscriptRecord[]): StoreCheck {
  return {
    name,
    async run(store, id): Promise<void> {
      const records = makeRecords();
      await store.append(id, records, 0);
      expectSame("The log", await store.read(id), records);
    },
  };
}

/** What `read` and `append` must do. */
export const LOG_CHECKS: readonly StoreCheck[] = [
  {
    name: "reads an unknown session as undefined",
    async run(store, id) {
      expectSame("The log", await store.read(id), undefined);
    },
  },
  {
    name: "keeps appends in order",
    async run(store, id) {
      const records = Array.from({ length: 12 }, (_, index) => entry(`message ${index}`));
      await store.append(id, records.slice(0, 9), 0);
      await store.append(id, records.slice(9, 10), 9);
      await store.append(id, records.slice(10), 10);
      expectSame("The log", await store.read(id), records);
    },
  },
  {
    name: "keeps sessions apart",
    async run(store, id, otherId) {
      const [mine, theirs] = [[entry("mine")], [entry("theirs")]];
      await store.append(id, mine, 0);
      await store.append(otherId, theirs, 0);
      expectSame("The first log", await store.read(id), mine);
      expectSame("The second log", await store.read(otherId), theirs);
    },
  },
  {
    name: "shares no list with its caller",
    async run(store, id) {
      const record = entry("only");
      const given = [record];
      await store.append(id, given, 0);
      given.push(entry("never appended"));
      const earlier = await store.read(id);
      await store.append(id, [entry("later")], 1);
      expectSame("A log read before an append", earlier, [record]);
    },
  },
  roundTrip("keeps NUL characters", () => [entry("a\u0000b"), entry("\\u0000")]),
  roundTrip("keeps lone surrogates", () => [entry("cut \ud83d"), entry("\ude00 cut")]),
  roundTrip("keeps line separators and other text", () => [
    entry("a\u2028b\u2029c\nd\r\ne\u0085"),
    entry("\ufeff 😀 日本語 e\u0301 '\"\\ $1 %s "),
  ]),
  roundTrip("keeps records that it does not know, and repeated ones", () => {
    const fields = { list: [null, false, 0.1, 1e-7, 2 ** 53 - 1, "", {}, []], "a.b$": null };
    const record = { schema: TRANSCRIPT_SCHEMA, kind: "not-invented-yet", ...fields };
    return [record, record, { schema: "indus/transcript@99", kind: "entry" }];
  }),
  roundTrip("keeps a record of 5 MB", () => [entry("é😀x".repeat(750_000)), entry("after")]),
  roundTrip("keeps 2,000 records of one append", () =>
    Array.from({ length: 2000 }, (_, index) => entry(String(index))),
  ),
  {
    // Reordered tool arguments would miss the provider's prompt cache after every resume.
    name: "keeps the order of keys",
    async run(store, id) {
      const args = { zebra: 1, a: 2, mid: 3 };
      await store.append(id, [{ ...entry("call"), meta: args }], 0);
      const stored = (await store.read(id))?.[0]?.meta;
      expectSame("The keys", Object.keys(stored ?? {}), Object.keys(args));
    },
  },
  {
    name: "refuses an append that expects another length",
    async run(store, id) {
      await expectConflict("Expecting 1 of a new session", () => store.append(id, [entry("x")], 1));
      expectSame("The refused session", await store.read(id), undefined);
      const records = [entry("one"), entry("two")];
      await store.append(id, records, 0);
      for (const expected of [0, 1, 3]) {
        const late = [entry("x"), entry("y"), entry("z")];
        await expectConflict(`Expecting ${expected} of 2`, () => store.append(id, late, expected));
      }
      expectSame("The log", await store.read(id), records);
    },
  },
  {
    name: "adds all of an append or none",
    async run(store, id) {
      await store.append(id, [entry("first")], 0);
      // JSON cannot hold a bigint, so a store that serialises fails halfway through.
      const batch = [entry("fine"), { ...entry("not JSON"), meta: { size: 1n } }];
      const count = await store.append(id, batch, 1).then(
        () => 3,
        () => 1,
      );
      expectSame("The number of records", (await store.read(id))?.length, count);
      await store.append(id, [entry("next")], count);
    },
  },
  {
    name: "lets exactly one of several racing appends win",
    async run(store, id) {
      const log: TranscriptRecord[] = [];
      for (let round = 0; round < 3; round++) {
        const appends = Array.from({ length: 8 }, (_, writer) => async () => {
          const batch = [entry(`${writer} a`), entry(`${writer} b`)];
          await store.append(id, batch, log.length);
          return batch;
        });
        const winners = await race(appends);
        expectSame("The number of winners", winners.length, 1);
        log.push(...winners.flat());
        expectSame("The log", await store.read(id), log);
      }
    },
  },
];
