import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { fileStore } from "../../../src/conductor/stores/file-store.js";
import { memoryStore } from "../../../src/conductor/stores/memory-store.js";
import { storeConformance } from "../../../src/testing/store-conformance.js";
import { tempDir } from "../../support/temp-dir.js";

test("the memory store passes every conformance check", async () => {
  expect((await storeConformance(memoryStore)).skipped).toEqual([]);
});

test.each([false, true])("the file store passes every check (fsync: %s)", async (fsync) => {
  const dir = tempDir();
  expect((await storeConformance(() => fileStore(dir, { fsync }))).skipped).toEqual([]);
  expect(readdirSync(dir)).toEqual([]);
});
