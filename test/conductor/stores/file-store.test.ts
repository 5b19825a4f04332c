import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fileStore } from "../../../src/conductor/stores/file-store.js";
import { tempDir } from "../../support/temp-dir.js";
import { CONFLICT, DAMAGED, lines, said } from "./support.js";

const [a, b, c] = [said("a"), said("é😀\u2028b"), said("c")];

function withFile(content: string | Uint8Array) {
  const dir = tempDir();
  const path = join(dir, "s.ndjson");
  writeFileSync(path, content);
  return { dir, path, store: fileStore(dir) };
}

describe("the folder", () => {
  test("is not created by reading or listing", async () => {
    const dir = join(tempDir(), "sessions");
    const store = fileStore(dir);
    expect([await store.read("s"), await store.list()]).toEqual([undefined, []]);
    expect(existsSync(dir)).toBe(false);
  });

  test("holds one private file for a session", async () => {
    const dir = join(tempDir(), "deep", "sessions");
    await fileStore(dir).append("s", [a, b], 0);
    await fileStore(dir).append("empty", [], 0);
    expect(readdirSync(dir)).toEqual(["s.ndjson"]);
    expect(readFileSync(join(dir, "s.ndjson"), "utf8")).toBe(lines(a, b));
    expect(statSync(join(dir, "s.ndjson")).mode & 0o777).toBe(0o600);
    expect(statSync(dir).mode & 0o777).toBe(0o700);
  });

  test.each(["../x", "a/b", "", ".hidden"])("cannot be left through the id %j", async (id) => {
    const store = fileStore(join(tempDir(), "sessions"));
    for (const call of [
      store.read(id),
      store.append(id, [a], 0),
      store.acquire(id),
      store.remove(id),
    ]) {
      await expect(call).rejects.toMatchObject({ code: "invalid_option" });
    }
  });

  test("must be named, with a usable lease", () => {
    expect(() => fileStore("")).toThrow(/path of a folder/);
    expect(() => fileStore("x", { leaseMs: 0 })).toThrow(/leaseMs/);
  });
});

describe("a log that was cut short or damaged", () => {
  test("loses only its torn line, wherever the cut falls", async () => {
    const whole = Buffer.from(lines(a, b));
    const { path, dir } = withFile("");
    for (let length = 0; length <= whole.length; length++) {
      writeFileSync(path, whole.subarray(0, length));
      const kept = [a, b].slice(
        0,
        Number(length >= lines(a).length - 1) + Number(length >= whole.length - 1),
      );
      const store = fileStore(dir);
      expect(await store.read("s")).toEqual(kept);
      expect(statSync(path).size).toBe(length);
      await store.append("s", [c], kept.length);
      expect(readFileSync(path, "utf8")).toBe(lines(...kept, c));
    }
  });

  test.each(["\0\0\0\0", '{"schema":"indus', "[1]", "null", '{"kind":"entry"}'])(
    "counts the broken line %j as a record, and leaves it in place",
    async (broken) => {
      const content = `${lines(a)}${broken}\n${lines(b)}`;
      const { store, dir, path } = withFile(content);
      expect(await store.read("s")).toEqual([a, DAMAGED, b]);
      await expect(fileStore(dir).append("s", [c], 2)).rejects.toMatchObject(CONFLICT);
      await fileStore(dir).append("s", [c], 3);
      expect(readFileSync(path, "utf8")).toBe(content + lines(c));
    },
  );

  test("is not cut by a writer that is refused", async () => {
    const { store, path } = withFile(`${lines(a)}{"sch`);
    await expect(store.append("s", [c], 0)).rejects.toMatchObject(CONFLICT);
    expect(readFileSync(path, "utf8")).toBe(`${lines(a)}{"sch`);
  });
});

describe("a log that an editor saved", () => {
  test("reads the same with a BOM, CRLF and blank lines", async () => {
    const { store, dir } = withFile(
      `\ufeff${lines(a)}\n  \n${lines(b)}\n`.replaceAll("\n", "\r\n"),
    );
    expect(await store.read("s")).toEqual([a, b]);
    await fileStore(dir).append("s", [c], 2);
    expect(await store.read("s")).toEqual([a, b, c]);
  });

  test("is refused by name as UTF-16", async () => {
    const little = Buffer.from(`\ufeff${lines(a, b)}`, "utf16le");
    for (const bytes of [little, Buffer.from(little).swap16()]) {
      const { store } = withFile(bytes);
      await expect(store.read("s")).rejects.toThrow(/s\.ndjson was saved as UTF-16/);
      await expect(store.append("s", [c], 0)).rejects.toThrow(/UTF-16/);
    }
  });

  test("is damaged, not torn and cut, if its lines end in CR alone", async () => {
    const content = lines(a, b).replaceAll("\n", "\r");
    const { store, path } = withFile(content);
    expect(await store.read("s")).toEqual([DAMAGED]);
    await store.append("s", [c], 1);
    expect(readFileSync(path, "utf8")).toBe(`${content}\n${lines(c)}`);
  });
});

test("lines and characters may straddle any chunk", async () => {
  const { path, store } = withFile("");
  const text = fc
    .tuple(fc.string({ unit: "binary" }), fc.nat(3000))
    .map(([unit, times]) => unit.repeat(times));
  const property = fc.asyncProperty(fc.array(text), async (texts) => {
    writeFileSync(path, lines(...texts.map(said)));
    expect(await store.read("s")).toEqual(texts.map(said));
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

describe("two stores on one folder", () => {
  test("notice each other's appends", async () => {
    const { store, dir } = withFile("");
    await store.append("s", [a], 0);
    await fileStore(dir).append("s", [b], 1);
    await expect(store.append("s", [c], 1)).rejects.toMatchObject(CONFLICT);
    await store.append("s", [c], 2);
    expect(await store.read("s")).toEqual([a, b, c]);
  });

  test("let one write while the other still reads", async () => {
    const { store, dir } = withFile(lines(a));
    const other = fileStore(dir);
    const lock = await store.acquire("s");
    await expect(other.acquire("s")).rejects.toMatchObject(CONFLICT);
    await expect(other.append("s", [b], 1)).rejects.toMatchObject(CONFLICT);
    await expect(other.remove("s")).rejects.toMatchObject(CONFLICT);
    expect(await other.read("s")).toEqual([a]);
    await lock.release();
    await other.append("s", [b], 1);
  });

  test("stop an owner whose lock was taken away", async () => {
    const { store, dir } = withFile(lines(a));
    const first = await store.acquire("s");
    rmSync(join(dir, "s.lock"), { recursive: true });
    const second = await fileStore(dir).acquire("s");

    await expect(store.append("s", [b], 1)).rejects.toThrow(/taken away/);
    expect(first.lost?.aborted).toBe(true);
    await first.release();
    await expect(store.acquire("s")).rejects.toMatchObject(CONFLICT);
    await second.release();
    expect(await store.read("s")).toEqual([a]);
  });
});

test("a writer notices that its open log was replaced, extended or deleted", async () => {
  const { store, path } = withFile("");
  const lock = await store.acquire("s");
  await store.append("s", [a], 0);

  writeFileSync(`${path}.new`, lines(a));
  renameSync(`${path}.new`, path);
  await store.append("s", [b], 1);
  expect(readFileSync(path, "utf8")).toBe(lines(a, b));

  appendFileSync(path, lines(c));
  await expect(store.append("s", [c], 2)).rejects.toMatchObject(CONFLICT);
  rmSync(path);
  await expect(store.append("s", [c], 3)).rejects.toMatchObject(CONFLICT);
  await lock.release();
});
