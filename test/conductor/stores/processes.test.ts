import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { fileStore } from "../../../src/conductor/stores/file-store.js";
import { tempDir } from "../../support/temp-dir.js";
import { CONFLICT, said, startWriter } from "./support.js";

test("eight racing processes leave a whole log, and one at a time inherits a killed owner's lock", async () => {
  const dir = tempDir();
  const store = fileStore(dir);
  let writers = await Promise.all(Array.from({ length: 8 }, () => startWriter(dir)));

  expect(await Promise.all(writers.map(({ ask }) => ask("15")))).toEqual(Array(8).fill("ok"));
  const log = (await store.read("s")) ?? [];
  expect(log.map(({ index }) => index)).toEqual([...Array(8 * 15 * 2).keys()]);
  for (const { child } of writers)
    expect(log.filter(({ pid }) => pid === child.pid)).toHaveLength(30);
  expect(readdirSync(dir)).toEqual(["s.ndjson"]);

  while (writers.length > 0) {
    const answers = await Promise.all(writers.map(({ ask }) => ask("acquire")));
    expect(answers.toSorted()).toEqual([...Array(writers.length - 1).fill("conflict"), "ok"]);
    await expect(store.append("s", [said("late")], log.length)).rejects.toMatchObject(CONFLICT);
    expect(await store.read("s")).toHaveLength(log.length);

    const owner = writers[answers.indexOf("ok")];
    owner?.child.kill("SIGKILL");
    await owner?.closed;
    writers = writers.filter((writer) => writer !== owner);
  }
  await store.append("s", [said("last")], log.length);
  expect(readdirSync(dir)).toEqual(["s.ndjson"]);
});

test("a held lock does not keep its process alive", async () => {
  const { child, ask, closed } = await startWriter(tempDir());
  expect(await ask("acquire")).toBe("ok");
  child.stdin.end();
  expect(await closed).toEqual([0, null]);
});
