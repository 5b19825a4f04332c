import { createSessionGraph, type GraphBackend, memoryGraphBackend } from "continuo/runtime";
import { describe, expect, it, vi } from "vitest";
import { calls, reply, said, setup, textOf, tool, user } from "../fixtures.js";

const [ask, answer] = [user("Ask"), reply("Answer")];

it("names a node by its parent and message, whatever the order of keys", async () => {
  const graph = createSessionGraph();
  const id = await graph.commit("a", [ask]);
  expect(id).toBe("01f92e1df70f8f257d245ba10c66024638945f503b62b93788cc723ae5bb8b30");
  expect(await graph.commit("b", [{ timestamp: 0, content: "Ask", role: "user" }])).toBe(id);
  expect(await graph.commit("c", [ask, ask])).not.toBe(id);
});

it("stores a shared start once, and nothing for an unchanged history", async () => {
  const backend = memoryGraphBackend();
  const graph = createSessionGraph(backend);
  await graph.commit("a", [ask, answer]);
  await graph.commit("a", [ask, answer]);
  await graph.commit("b", [ask, reply("Other")]);
  expect((await backend.load()).map(({ kind }) => kind)).toEqual([
    "node",
    "node",
    "head",
    "node",
    "head",
  ]);
});

it("branches from any node and keeps the branch it left", async () => {
  const backend = memoryGraphBackend();
  const first = createSessionGraph(backend);
  const [root] = await first.path(await first.commit("main", [ask, answer]));
  await first.commit("main", [...(await first.branch("main", root?.id ?? null)), reply("Other")]);
  await first.branch("empty", null);

  const graph = createSessionGraph(backend);
  expect((await graph.resume("main"))?.map(textOf)).toEqual(["Ask", "Other"]);
  expect((await graph.leaves()).map(({ message }) => textOf(message))).toEqual(["Answer", "Other"]);
  expect((await graph.heads()).map(({ sessionId }) => sessionId)).toEqual(["empty", "main"]);
  expect([await graph.resume("empty"), await graph.resume("unknown")]).toEqual([[], undefined]);
  await expect(graph.branch("main", "nope")).rejects.toMatchObject({ code: "unknown_node" });
});

describe("an agent with a graph", () => {
  it("has stored the reply before its tool runs, and everything by the end", async () => {
    const backend = memoryGraphBackend();
    const stored = () => createSessionGraph(backend).resume("s");
    const tools = [tool("count", async () => said(`${(await stored())?.length} stored`))];
    const graph = createSessionGraph(backend);
    await setup([calls("count"), "Done."], { graph, sessionId: "s", tools }).agent.prompt("Go");
    expect((await stored())?.map(textOf)).toEqual(["Go", "", "2 stored", "Done."]);
  });

  it.each([
    ["the prompt", "Go", 0],
    ["the last reply", "Done.", 1],
  ])("fails if %s cannot be stored, and catches up later", async (_, refused, requests) => {
    const backend = memoryGraphBackend();
    const append = vi.fn<GraphBackend["append"]>(async (records) => {
      if (JSON.stringify(records).includes(refused)) throw new Error("Disk full");
      await backend.append(records);
    });
    const graph = createSessionGraph({ ...backend, append });
    const { agent, model } = setup(["Done."], { graph, sessionId: "s" });
    await expect(agent.prompt("Go")).rejects.toThrow("Disk full");
    expect(model.requests).toHaveLength(requests);

    append.mockImplementation(backend.append);
    await agent.continue();
    expect((await createSessionGraph(backend).resume("s"))?.map(textOf)).toEqual(["Go", "Done."]);
  });
});
