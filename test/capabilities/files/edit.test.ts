import { truncateSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { inMemory, latin1, onDisk, utf16be, utf16le } from "./harness.js";

async function edit(
  content: string | Uint8Array,
  oldText: string,
  newText: string,
  more = {},
  options = {},
) {
  const box = inMemory({ f: content }, options);
  const result = await box.call("edit", { path: "f", oldText, newText, ...more });
  const bytes = await box.bytes("f");
  return { ...result, bytes, after: bytes.toString() };
}

describe("line endings and encodings", () => {
  it("matches LF text in a file with a BOM, mixed endings and no final newline", async () => {
    const { after } = await edit("\uFEFFa\r\nb\r\nc\nd\ne", "a\nb\nc\nd\n", "a\na2\nB\nc\nc2\nd\n");
    expect(after).toBe("\uFEFFa\r\na2\r\nB\r\nc\nc2\nd\ne");
  });

  it.each(["\r\n", "\r"])(
    "gives lines added to an unended last line the file's %j",
    async (eol) => {
      expect((await edit(`a${eol}b`, "b", "b\nc")).after).toBe(`a${eol}b${eol}c`);
    },
  );

  it.each([latin1, utf16le, utf16be])("keeps the encoding of a file saved by %o", async (save) => {
    const { bytes } = await edit(save("café = 1\r\nx\r\n"), "café = 1", "café = «2»");
    expect(bytes).toEqual(save("café = «2»\r\nx\r\n"));
  });

  it("keeps bytes that the assumed encoding does not define", async () => {
    expect((await edit(latin1("\x81\x8d a \x90"), "a", "bb")).bytes).toEqual(
      latin1("\x81\x8d bb \x90"),
    );
  });

  it("uses the host's legacy encoding", async () => {
    const { bytes } = await edit(
      latin1("\x93\xfa=1"),
      "日=1",
      "日本=1",
      {},
      { legacyEncoding: "shift_jis" },
    );
    expect(bytes).toEqual(latin1("\x93\xfa\x96\x7b=1"));
  });

  it.each([
    ["a character that the encoding lacks", latin1("é a"), "→", /windows-1252.*U\+2192/],
    ["a replacement character", latin1("é a"), "\uFFFD", /U\+FFFD/],
    ["half a character", Buffer.from("a"), "\ud83d", /lone surrogate/],
    ["a file that breaks its own BOM", latin1("\xef\xbb\xbf\xe9 a bcd"), "x", /not valid UTF-8/],
    ["UTF-16 with no BOM", Buffer.from("a b", "utf16le"), "x", /UTF-16 without/],
  ])("refuses %s and changes nothing", async (_, content, newText, reason) => {
    expect(await edit(content, "a", newText)).toMatchObject({
      isError: true,
      text: expect.stringMatching(reason),
      bytes: content,
    });
  });
});

describe("a tolerant match", () => {
  it.each([
    [
      "tabs, and indents new lines with them",
      "if (a) {\n\tb();\n}\n",
      "if (a) {\n    b();\n}",
      "if (a) {\n    if (c) {\n        b();\n    }\n}",
      "if (a) {\n\tif (c) {\n\t\tb();\n\t}\n}\n",
    ],
    [
      "tabs on a single line",
      "{\n\t\tb();\n}\n",
      "    b();",
      "    b();\n    c();",
      "{\n\t\tb();\n\t\tc();\n}\n",
    ],
    ["spaces written as tabs", "a:\n  b\n", "a:\n\tb", "a:\n\tb\n\t\tc", "a:\n  b\n    c\n"],
    [
      "a block quoted without its outer indent",
      "class A:\n    def f():\n        x\n",
      "def f():\n    x",
      "def f():\n    y\ndef g():\n    z",
      "class A:\n    def f():\n        y\n    def g():\n        z\n",
    ],
    [
      "curly quotes, which stay",
      'a = "“hi”"; n = 1 // it’s\n',
      'a = ""hi""; n = 1',
      'a = ""hi""; n = 2',
      'a = "“hi”"; n = 2 // it’s\n',
    ],
    [
      "trailing spaces, which stay",
      "x \na  \r\n  \r\nb\r\ny \n",
      "a\n\nb",
      "a\n\nB",
      "x \na  \r\n  \r\nB\r\ny \n",
    ],
    ["a decomposed accent", "cafe\u0301 = 1\n", "café = 1", "café = 2", "cafe\u0301 = 2\n"],
    ["a line to delete", "a\n\tb\n\tc\n", "  b\n", "", "a\n\tc\n"],
  ])("copes with %s", async (_, before, oldText, newText, after) => {
    expect(await edit(before, oldText, newText)).toMatchObject({
      after,
      text: expect.stringContaining("matched only when"),
    });
  });

  it("is not used when there is an exact one", async () => {
    expect(await edit("a\tb\na b\n", "a b", "c")).toMatchObject({
      after: "a\tb\nc\n",
      text: "Edited f at line 2.",
    });
  });

  it("does not take differently nested code for the same", async () => {
    expect((await edit("if a:\n  b\nc\n", "if a:\n  b\n  c", "pass")).isError).toBe(true);
  });

  it("must be unique too", async () => {
    expect((await edit("a\tb\na  b\n", "a b", "c")).text).toContain("lines 1, 2");
  });

  it("shows the nearest lines on a miss", async () => {
    const { text } = await edit(
      `${"other();\n".repeat(50)}const total = sum(items);\n`,
      "const total = sum(item);",
      "",
    );
    expect(text).toMatch(/nearest lines are:\n50\tother\(\);\n51\tconst total = sum\(items\);$/);
  });
});

describe("replacing", () => {
  it("writes dollar patterns literally", async () => {
    expect((await edit("a x\r\n", "x", "$& $$\n$1")).after).toBe("a $& $$\r\n$1\r\n");
    expect(await edit("x x", "x", "$&$$", { replaceAll: true })).toMatchObject({
      after: "$&$$ $&$$",
      text: "Edited f in 2 places, from line 1.",
    });
  });

  it.each([
    ["", /oldText is empty/],
    ["x", /more than one place, at lines 1, 3.*replaceAll/],
    ["aa", /more than one place/],
    ["new", /are the same/],
  ])("refuses the old text %j", async (oldText, reason) => {
    expect(await edit("x\naaa\nx\n", oldText, "new")).toMatchObject({
      isError: true,
      text: expect.stringMatching(reason),
      after: "x\naaa\nx\n",
    });
  });

  it("refuses a misspelt option", async () => {
    expect((await edit("x", "x", "y", { replace_all: true })).text).toContain(
      "replace_all: Not a known",
    );
  });

  it("reports a unified diff and the real path", async () => {
    const box = onDisk({ "src/f": "1\n2\n3\n4\n5\n6\n7\n8\n9\n" });
    const { details } = await box.call("edit", {
      path: "src/../src/f",
      oldText: "5",
      newText: "five",
    });
    expect(details.path).toBe(box.at("src/f"));
    expect(details.diff).toBe(
      "--- a/src/f\n+++ b/src/f\n@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+five\n 6\n 7\n 8\n",
    );
  });

  it("cuts a huge diff short and says so", async () => {
    const { details, after } = await edit(`${"a".repeat(300_000)}x`, "x", "y");
    expect(after.endsWith("ay")).toBe(true);
    expect([details.diffTruncated, details.diff.length]).toEqual([true, 256 * 1024]);
  });

  it("states its size limit", async () => {
    const box = onDisk({ f: "x" });
    truncateSync(box.at("f"), 65 * 1024 * 1024);
    expect((await box.call("edit", { path: "f", oldText: "x", newText: "y" })).text).toContain(
      "over 64 MiB",
    );
  });
});

it("matches a last line quoted with the line break that it lacks, and adds none", async () => {
  const { call, bytes } = inMemory({ a: "one\r\ntwo" });

  await call("edit", { path: "a", oldText: "two\n", newText: "2\nthree\n" });

  expect((await bytes("a")).toString()).toBe("one\r\n2\r\nthree");
});
