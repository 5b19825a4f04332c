import { expect, it } from "vitest";
import { runScript } from "../support/run-script.js";

it("repairs a draft, saves it, and runs it within its permissions", async () => {
  const { stdout, stderr, exitCode } = await runScript("examples/build-an-agent/main.ts");

  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  expect(stdout).toMatch(/Valid after 2 attempts:\n\n---\nversion: 1\nname: changelog\n/);
  expect(stdout).toMatch(/✓ write: Created CHANGELOG\.md\.\n✗ write: /);
});
