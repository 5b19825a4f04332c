import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createSessionGraph, jsonlGraphBackend } from "continuo/runtime";
import { expect, it } from "vitest";
import { tempDir } from "../../support/temp-dir.js";
import { reply, user } from "../fixtures.js";

const history = [user("Ask\u2028é"), reply("Answer")];
const open = (file: string) => createSessionGraph(jsonlGraphBackend(file));

async function saved(change: (log: string) => string | Buffer) {
  const file = join(tempDir(), "new", "graph.jsonl");
  await open(file).commit("s", history);
  writeFileSync(file, change(readFileSync(file, "utf8")));
  return file;
}

it.skipIf(process.platform === "win32")("is readable only by its owner", async () => {
  expect(statSync(await saved(String)).mode & 0o777).toBe(0o600);
});

it.each<[string, (log: string) => string]>([
  ["as written", (log) => log],
  ["with a torn last line", (log) => `${log}${log.slice(0, 60)}`],
  ["with a barely begun last line", (log) => `${log}{"sch`],
  ["without its last newline", (log) => log.trimEnd()],
  ["with a BOM, CRLF and blank lines", (log) => `\ufeff${log.replaceAll("\n", "\r\n\r\n")}`],
  [
    "with a record of an unknown kind",
    (log) => `${log}{"schema":"continuo/graph@1","kind":"label"}\n`,
  ],
])("resumes and extends a log %s", async (_, change) => {
  const file = await saved(change);
  const graph = open(file);
  expect(await graph.resume("s")).toEqual(history);
  await graph.commit("s", [...history, user("More")]);
  expect(await open(file).resume("s")).toEqual([...history, user("More")]);
});

it.each<[string, (log: string) => string | Buffer, string, string]>([
  ["a broken line", (log) => log.replace("\n", "\n\0\0\n"), "damaged", "Line 2"],
  ["an altered message", (log) => log.replace("Ask", "Asc"), "damaged", "altered"],
  ["a newer schema", (log) => log.replace("graph@1", "graph@2"), "unsupported", "continuo/graph@2"],
  ["UTF-16", (log) => Buffer.from(`\ufeff${log}`, "utf16le"), "damaged", "UTF-8"],
])("names %s rather than show a shorter history", async (_, change, code, cause) => {
  const resumed = open(await saved(change)).resume("s");
  await expect(resumed).rejects.toMatchObject({ code, message: expect.stringContaining(cause) });
});

it("leaves alone a file that is not a graph", async () => {
  const file = await saved(() => "my notes");
  await expect(open(file).commit("s", history)).rejects.toThrow("Line 1");
  expect(readFileSync(file, "utf8")).toBe("my notes");
});
