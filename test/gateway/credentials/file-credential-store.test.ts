import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fileCredentialStore } from "../../../src/gateway/credentials/index.js";
import { tempDir } from "../../support/temp-dir.js";

const key = (value: string) => ({ type: "apiKey", key: value }) as const;

function withFile(content: string) {
  const path = join(tempDir(), "credentials.json");
  writeFileSync(path, content, { mode: 0o644 });
  return { path, store: fileCredentialStore(path) };
}

test("creates a private file on the first write, and adds and removes credentials", async () => {
  const path = join(tempDir(), "state", "credentials.json");
  const store = fileCredentialStore(path);
  expect([await store.get("constructor"), await store.list()]).toEqual([undefined, []]);
  expect(existsSync(dirname(path))).toBe(false);

  await Promise.all(["a", "__proto__", "c"].map((name) => store.update(name, () => key(name))));
  await store.update("a", () => undefined);
  expect(await fileCredentialStore(path).list()).toEqual(["__proto__", "c"]);
  expect(await store.get("c")).toEqual(key("c"));
  expect([path, dirname(path)].map((made) => statSync(made).mode & 0o777)).toEqual([0o600, 0o700]);
});

test("reads a file with a BOM and CRLF, and makes it private on the next write", async () => {
  const { path, store } = withFile(`\ufeff{\r\n"a": ${JSON.stringify(key("1"))}\r\n}\r\n`);
  writeFileSync(`${path}.tmp`, "left by a crash");
  await store.update("b", () => key("2"));
  expect(await store.get("a")).toEqual(key("1"));
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readdirSync(dirname(path))).toEqual(["credentials.json"]);
});

test("names a broken file without quoting or overwriting it", async () => {
  const { path, store } = withFile('{"a": sk-secret');
  const message = `${path} is not a JSON object in UTF-8. Mend it, or delete it and log in again.`;
  await expect(store.get("a")).rejects.toMatchObject({ message });
  await expect(store.update("b", () => key("2"))).rejects.toMatchObject({ message });
  expect(readFileSync(path, "utf8")).toBe('{"a": sk-secret');
});

test("keeps an entry that it cannot read, until that provider is logged in or out", async () => {
  const { store } = withFile('{"a": {"type": "passkey"}}');
  await store.update("b", () => key("2"));
  await expect(store.get("a")).rejects.toThrow(/The entry "a" in .* must be/);
  await store.update("a", () => undefined);
  expect(await store.list()).toEqual(["b"]);
});

test("changes nothing when an update fails or gives a blank key", async () => {
  const { store } = withFile("");
  await store.update("a", () => key("1"));
  await expect(store.update("a", () => Promise.reject(new Error("no")))).rejects.toThrow("no");
  await expect(store.update("a", () => key(" "))).rejects.toMatchObject({ kind: "config" });
  expect(await store.update("a", (current) => current)).toEqual(key("1"));
});

test("writes through a symbolic link", async () => {
  const { path, store } = withFile("{}");
  const link = join(tempDir(), "link.json");
  symlinkSync(path, link);
  await fileCredentialStore(link).update("a", () => key("1"));
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(await store.get("a")).toEqual(key("1"));
});
