import { dirname } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { onDisk } from "./harness.js";

vi.mock("@vscode/ripgrep", () => {
  throw new Error("Not in this bundle.");
});
afterEach(() => vi.unstubAllEnvs());

it("uses the rg on PATH when the packaged one is out of reach", async () => {
  const { rgPath } = await vi.importActual<{ rgPath: string }>("@vscode/ripgrep");
  vi.stubEnv("PATH", dirname(rgPath));
  expect((await onDisk({ f: "x" }).call("grep", { pattern: "x" })).text).toBe("f:1:x");
});

it("says what to do when there is none", async () => {
  const box = onDisk({ f: "x" });
  vi.stubEnv("PATH", box.dir);
  expect(await box.call("find", { pattern: "*" })).toMatchObject({
    isError: true,
    text: expect.stringContaining("install ripgrep"),
  });
});
