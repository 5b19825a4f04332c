import { expect, it } from "vitest";
import { runScript } from "../support/run-script.js";

it("connects an account, then acts with a tool that was enabled before the resume", async () => {
  const { stdout, stderr, exitCode } = await runScript("examples/saas/main.ts");

  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  expect(stdout).toMatch(
    /Enabled: TRACKER_CREATE_ISSUE\.\n.*not connected.*a button.*is connected/s,
  );
  expect(stdout).toContain('TRACKER_CREATE_ISSUE: {"title":"Login is slow","author":"user-1"}');
});
