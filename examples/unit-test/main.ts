// A unit test of an app's own code against a scripted agent: no model, tool or network.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createConductor, type SessionConductor } from "continuo";
import { scriptedAgent } from "continuo/testing";

/** The code under test. */
async function review(session: SessionConductor, file: string): Promise<string> {
  let answer = "";
  const unsubscribe = session.subscribe((signal) => {
    if (signal.kind === "text") answer = signal.restart ? "" : answer + signal.delta;
  });
  const { fault } = await session.submit(`Review ${file}`);
  unsubscribe();
  return fault ? `No review: ${fault.message}` : answer;
}

test("returns the agent's answer", async () => {
  const agent = scriptedAgent([{ toolCalls: [{ name: "read", result: "let a" }] }, "Use const."]);
  const session = createConductor({ modelId: "test/fake" }, { agent });

  assert.equal(await review(session, "a.js"), "Use const.");
  assert.equal(session.stats().toolCalls, 1);
});

test("explains a failure", async () => {
  const agent = scriptedAgent([{ error: { message: "Out of credit" } }]);
  const session = createConductor({ modelId: "test/fake" }, { agent });

  assert.equal(await review(session, "a.js"), "No review: Out of credit");
});
