import { expect, test } from "vitest";
import { runScript } from "../support/run-script.js";

test("the MCP example finds its tools, runs one, is denied the other, and ends by itself", async () => {
  const { stdout, stderr, exitCode } = await runScript("examples/mcp/main.ts");
  expect([stderr, exitCode]).toEqual(["", 0]);
  expect(stdout).toContain("[mcp__shop__track_order] Order A7 left the warehouse today.");
  expect(stdout).toContain("[mcp__shop__refund_order] The session's policy denied this call");
});
