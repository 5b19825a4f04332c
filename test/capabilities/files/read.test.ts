import { execFileSync } from "node:child_process";
import { type Fs, memoryFs } from "continuo/capabilities";
import { describe, expect, it } from "vitest";
import { BACKENDS, inMemory, latin1, onDisk, sessionIn, utf16be, utf16le } from "./harness.js";

describe.each(BACKENDS)("read %s", (_, start) => {
  const read = (content: string | Uint8Array, args = {}) =>
    start({ f: content }).call("read", { path: "f", ...args });

  it("pages with line numbers and says how to continue", async () => {
    expect((await read("a\nb\nc\nd\n", { offset: 2, limit: 2 })).text).toBe(
      "2\tb\n3\tc\n[More lines follow. Continue with offset=4.]",
    );
    expect((await read("a\nb\n", { limit: 2 })).text).toBe("1\ta\n2\tb");
    expect((await read("a\nb\n", { offset: 3 })).text).toContain("the last line is 2");
    expect((await read("")).text).toBe("[f is empty.]");
  });

  it.each([utf16le("é\r\n\r\nb"), utf16be("é\n\nb\n"), "\uFEFFé\r\rb\r"])(
    "shows the same lines however they were saved (%#)",
    async (content) => {
      expect((await read(content)).text).toBe("1\té\n2\t\n3\tb");
    },
  );

  it("says when it has assumed an encoding, even for a byte late in the file", async () => {
    const { text } = await read(latin1(`${"x\n".repeat(50_000)}caf\xe9`), { offset: 50_001 });
    expect(text).toBe("50001\tcafé\n[Not valid UTF-8: shown as windows-1252.]");
  });

  it("returns an image by its bytes, not its name", async () => {
    const gif = Buffer.from("GIF89a\x01\0\x01\0\0\0\0;");
    expect((await read(gif)).content[1]).toEqual({
      type: "image",
      mimeType: "image/gif",
      data: gif.toString("base64"),
    });
    expect((await read(Buffer.concat([gif, Buffer.alloc(4e6)]))).text).toContain(
      "Make a smaller copy",
    );
    expect((await start({ "a.png": "<html>" }).call("read", { path: "a.png" })).text).toBe(
      "1\t<html>",
    );
  });

  it.each([
    ["a.out", /a.out \(5 bytes\) is a binary file/],
    ["src", /is a directory.*Use ls/],
    ["src/readme", /does not exist. Did you mean src\/README.md\?/],
  ])("explains %s briefly", async (path, reason) => {
    const box = start({ "a.out": "\x7fELF\0", "src/README.md": "" });
    expect(await box.call("read", { path })).toMatchObject({
      isError: true,
      text: expect.stringMatching(reason),
    });
  });
});

it("does not open a named pipe", async () => {
  const box = onDisk();
  execFileSync("mkfifo", [box.at("pipe")]);
  for (const [tool, args] of Object.entries({
    read: {},
    grep: { pattern: "x" },
    write: { content: "" },
  })) {
    expect((await box.call(tool, { path: "pipe", ...args })).text).toContain("is a pipe");
  }
});

it("clips a 20 MB line between characters and continues from there", async () => {
  const box = onDisk({ f: `${"a".repeat(1999)}😀${"b".repeat(20e6)}\nnext` });
  expect((await box.call("read", { path: "f" })).text).toBe(
    `1\t${"a".repeat(1999)} [Line clipped. Continue with offset=1, limit=1, column=2000.]\n2\tnext`,
  );
  const { text } = await box.call("read", { path: "f", limit: 1, column: 2000 });
  expect(text).toMatch(/^1\t😀b{47998} \[Line clipped.*column=50000/);
});

it("ends a page of wide lines early", async () => {
  const { text } = await inMemory({ f: `${"x".repeat(1000)}\n`.repeat(100) }).call("read", {
    path: "f",
  });
  expect(text).toMatch(/\n47\tx+\n.*offset=48\.\]$/);
});

function sessionOn(size: number, read: Fs["read"], signal = new AbortController().signal) {
  const fs: Fs = { ...memoryFs(), stat: async () => ({ kind: "file", size }), read };
  return sessionIn("/w", { fs }, { signal });
}

it("reads only the beginning of a 1 GB file to show ten lines", async () => {
  const chunk = Buffer.from("line\n".repeat(10_000));
  let taken = 0;
  const session = sessionOn(1e9, async function* () {
    for (let sent = 0; sent < 1e9; sent += chunk.length, taken += chunk.length) yield chunk;
  });
  expect((await session.call("read", { path: "f", limit: 10 })).text).toContain("offset=11");
  expect(taken).toBeLessThan(2e6);
});

it.each([Buffer.from("\uFEFF😀\r\n\r\né\r"), utf16le("😀\r\n\r\né\r")])(
  "reads the same wherever the chunks are cut (%#)",
  async (bytes) => {
    const session = sessionOn(bytes.length, async function* () {
      for (const byte of bytes) yield Uint8Array.of(byte);
    });
    expect((await session.call("read", { path: "f" })).text).toBe("1\t😀\n2\t\n3\té");
  },
);

it("stops reading when aborted", async () => {
  const controller = new AbortController();
  const endless = async function* () {
    for (;;) {
      yield Buffer.from("x");
      controller.abort(new Error("stopped"));
    }
  };
  await expect(
    sessionOn(1e9, endless, controller.signal).call("read", { path: "f" }),
  ).rejects.toThrow("stopped");
});

it("spells out a name that only looks like the one asked for", async () => {
  const { call } = inMemory({ "cafe\u0301 9\u202fAM.txt": "" });

  expect((await call("read", { path: "café 9 AM.txt" })).text).toContain(
    String.raw`Did you mean "cafe\u0301 9\u202fAM.txt"?`,
  );
});
