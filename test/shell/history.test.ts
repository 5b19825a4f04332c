import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openHistory } from "../../src/shell/history.js";
import { tempDir } from "../support/temp-dir.js";

const io = { warn: (message: string) => expect.fail(message) };

test("inputs outlive the command and a cut line, but private and huge ones are not kept", async () => {
  const file = join(tempDir(), "project", "history.jsonl");
  const [one, other] = [await openHistory(file, io), await openHistory(file, io)];
  for (const text of ["two\nlines", "!!export KEY=1", " ", "x".repeat(10_001)]) one.add(text);
  appendFileSync(file, '\n{"version":1,"te');
  other.add("!ls");
  expect((await openHistory(file, io)).entries).toEqual(["two\nlines", "!ls"]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("only the latest inputs stay in the file", async () => {
  const file = join(tempDir(), "history.jsonl");
  const texts = Array.from({ length: 1001 }, (_, at) => `input ${at}`);
  texts.forEach((await openHistory(file, io)).add);
  expect((await openHistory(file, io)).entries).toEqual(texts.slice(-500));
  expect(readFileSync(file, "utf8").split("\n")).toHaveLength(500);
});

test("a history that cannot be kept costs one warning", async () => {
  const warn = vi.fn();
  (await openHistory(tempDir(), { warn })).add("Hi");
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("not be remembered"));
});
