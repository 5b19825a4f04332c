import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createConductor, defineTool } from "continuo";
import { createAgent } from "continuo/runtime";
import { defineAgent, PROFILES, toAgentConfig, toConductorOptions } from "continuo/smithy";
import { scriptedModel } from "continuo/testing";
import { expect, it } from "vitest";
import { tempDir } from "../support/temp-dir.js";

const modelId = "test/fake";
const scribe = defineAgent({
  profile: "coder",
  model: modelId,
  system: "Take notes.",
  permissions: { allow: ["write(*.md)"], deny: ["write(no.md)", "read(.env)"] },
});

function writer() {
  const toolCalls = ["yes.md", "no.md", "ask.txt"].map((path) => ({
    name: "write",
    arguments: { path, content: "" },
  }));
  return scriptedModel([{ toolCalls }, "Done."]);
}

it("runs under a conductor, which asks about what no rule covers", async () => {
  const [workspace, invokeModel] = [tempDir(), writer()];
  await using session = createConductor(
    { ...toConductorOptions(scribe), workspace },
    { invokeModel, approve: () => "allow" },
  );
  await session.submit("Go.");

  expect(readdirSync(workspace).sort()).toEqual(["ask.txt", "yes.md"]);
  expect(invokeModel.requests[0]).toMatchObject({
    modelId,
    conversation: { system: "Take notes." },
  });
});

it("keeps its permissions under the bare loop, where asking means denial", async () => {
  const workspace = tempDir();
  const agent = createAgent({ ...toAgentConfig(scribe), workspace }, { invokeModel: writer() });
  await agent.prompt("Go.");

  expect(readdirSync(workspace)).toEqual(["yes.md"]);
  expect(JSON.stringify(agent.state.messages)).toMatch(/it is denied.*it needs approval/);
});

it("keeps a denied file out of a search under the bare loop", async () => {
  const workspace = tempDir();
  writeFileSync(join(workspace, ".env"), "x=hidden");
  writeFileSync(join(workspace, "a"), "x=shown");
  const toolCalls = [{ name: "grep", arguments: { pattern: "x=" } }];
  const invokeModel = scriptedModel([{ toolCalls }, "Done."]);
  const agent = createAgent({ ...toAgentConfig(scribe), workspace }, { invokeModel });
  await agent.prompt("Go.");

  expect(agent.state.messages[2]?.content).toEqual([{ type: "text", text: "a:1:x=shown" }]);
});

it("offers the collection and the host's tools, less those denied by name", () => {
  const parameters = { type: "object" };
  const own = defineTool({ name: "own", description: "", parameters, execute: () => "" });
  const names = (blueprint = PROFILES.researcher) =>
    toConductorOptions(blueprint, { modelId, tools: [own] }).tools.map((tool) => tool.name);

  expect(names()).toEqual(["read", "ls", "grep", "find", "todo", "webfetch", "own"]);
  expect(names({ ...scribe, tools: "none" })).toEqual(["own"]);
});

it("adds the host's rules, and lets a denial by either side win", async () => {
  const workspace = tempDir();
  const permissions = { deny: ["write(yes.md)"], fallback: "allow" } as const;
  const config = { ...toAgentConfig(scribe, { permissions }), workspace };
  await createAgent(config, { invokeModel: writer() }).prompt("Go.");

  expect(readdirSync(workspace)).toEqual(["ask.txt"]);
});

it("takes the host's model over its own, and needs one of the two", () => {
  expect(toConductorOptions(scribe, { modelId: "test/other" }).modelId).toBe("test/other");
  expect(() => toConductorOptions(PROFILES.coder)).toThrow('model: is not set for "coder"');
});
