import { expect, test } from "vitest";
import { runScript } from "../support/run-script.js";

test("the facades example uses all four, and ends by itself", async () => {
  const { stdout, stderr, exitCode } = await runScript("examples/facades/main.ts");
  expect([stderr, exitCode]).toEqual(["", 0]);
  expect(stdout).toMatch(
    /^ai: Hello\.\nmcp: mcp__files__ls\nagent: 6 messages stored\nmemory: 6 messages became [1-5]\n$/,
  );
});
