import { createConductor } from "continuo";
import { expect, it } from "vitest";
import { calls, setup, tool } from "../support.js";

it("changes model, thinking level and tools from the next request on", async () => {
  const act = tool("act", () => {
    session.selectModel("anthropic/claude-sonnet-5");
    session.setThinkingLevel("high");
    session.setTools([tool("other")]);
  });
  const { session, model } = setup([calls("act"), "Done."], { tools: [act] });
  await session.submit("Go");

  expect(model.requests).toMatchObject([
    { modelId: "test/fake", thinking: "off", conversation: { tools: [{ name: "act" }] } },
    {
      modelId: "anthropic/claude-sonnet-5",
      thinking: "high",
      conversation: { tools: [{ name: "other" }] },
    },
  ]);
});

it("gives back its tools, so that more can be added", async () => {
  const [act, other] = [tool("act"), tool("other")];
  const { session, model } = setup(["Hi."], { tools: [act] });
  session.setTools([...session.tools(), other]);
  await session.submit("Go");
  expect(session.tools()).toEqual([act, other]);
  expect(model.requests[0]?.conversation.tools).toMatchObject([{ name: "act" }, { name: "other" }]);
});

it("cycles through thinking levels and available models, wrapping round", () => {
  const session = createConductor({ modelId: "sonnet", thinking: "high" });
  expect([session.cycleThinkingLevel(), session.cycleThinkingLevel()]).toEqual(["xhigh", "off"]);

  const ids = session.availableModels().map(({ id }) => id);
  session.cycleModel(ids.at(-1));
  session.cycleModel();
  expect(session.snapshot().modelId).toBe(ids[0]);
});

it("lists no models without a matcher", () => {
  expect(createConductor({ modelId: "sonnet" }, { matcher: null }).availableModels()).toEqual([]);
});

it("keeps its model when asked for an unknown one", () => {
  const session = createConductor({ modelId: "anthropic/claude-sonnet-5" });
  expect(() => session.selectModel("nowhere/model")).toThrow(/nowhere/);
  expect(session.model()?.id).toBe("claude-sonnet-5");
});
