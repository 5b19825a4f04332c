// Files that a release wrote. They are never regenerated: every later release must open them.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { createConductor, toolBox } from "continuo";
import { memoryFs } from "continuo/capabilities";
import { createSessionGraph, jsonlGraphBackend } from "continuo/runtime";
import { createCrew } from "continuo/swarm";
import { replayModel, scriptedModel } from "continuo/testing";
import { describe, expect, it } from "vitest";
import { texts } from "./conductor/support.js";
import { tempDir } from "./support/temp-dir.js";

function written() {
  const dir = tempDir();
  cpSync("test/fixtures/0.1.0", dir, { recursive: true });
  return dir;
}

describe("what version 0.1.0 wrote", () => {
  it("still gives its plan, and rewinds its edits", async () => {
    const tools = toolBox("coding", { fs: memoryFs({ "/app/a.txt": "new\r\n" }) });
    const invokeModel = scriptedModel([
      { toolCalls: [{ name: "todo" }] },
      "Ok.",
      { toolCalls: [{ name: "read", arguments: { path: "a.txt" } }] },
      "Ok.",
    ]);
    const options = { modelId: "test/fake", sessionsDir: written(), workspace: "/app", tools };
    const session = createConductor(options, { invokeModel });
    await session.resume("edits");
    await session.submit("What is the plan?");
    expect(texts(session.messages()).at(-2)).toContain("Ship it");

    await session.fork(null, { restoreFiles: true });
    await session.submit("Read it");
    expect(texts(session.messages()).at(-2)).toContain("old");
  });

  it("still opens as a session graph", async () => {
    const graph = createSessionGraph(jsonlGraphBackend(join(written(), "graph.jsonl")));
    expect(texts((await graph.resume("one")) ?? [])).toEqual(["Hi", "Café"]);
    expect(texts((await graph.resume("two")) ?? [])).toEqual(["Hi"]);
  });

  it("still replays as a cassette", async () => {
    const invokeModel = await replayModel(join(written(), "cassette.json"));
    const session = createConductor({ modelId: "test/fake" }, { invokeModel });
    await session.submit("Hi");
    expect(texts(session.messages())).toEqual(["Hi", "Hello"]);
  });

  it("still resumes as a crew, which does only what was left", async () => {
    const invokeModel = scriptedModel(() => "Fine.");
    const members = ["lead", "dev"].map((name) => ({ name, role: name, modelId: "test/fake" }));
    const sessionsDir = join(written(), "crew");
    await using crew = createCrew({ crewId: "c", sessionsDir, members }, { invokeModel });

    expect((await crew.run()).outcome).toBe("done");
    const asked = JSON.stringify(invokeModel.requests);
    expect(asked).toContain("Ticket b: Second");
    expect(asked).toContain("Psst");
    expect(asked).not.toContain("Ticket a: First");
  });
});
