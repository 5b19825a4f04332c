import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runCommand, sandboxShell } from "../../../src/capabilities/commands/index.js";
import { tempDir } from "../../support/temp-dir.js";

it.each(["missing", "broken"])("runs nothing when bubblewrap is %s", async (name) => {
  const cwd = tempDir();
  writeFileSync(join(cwd, "broken"), "#!/bin/sh\necho no namespaces >&2; exit 1", { mode: 0o755 });
  const shell = sandboxShell({ bubblewrap: join(cwd, name) });
  const result = await runCommand("touch ran", { cwd, shell });
  expect(result).toEqual({ exitCode: 1, output: expect.stringContaining("nothing was run") });
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});
