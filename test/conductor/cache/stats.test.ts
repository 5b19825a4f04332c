import { describe, expect, it } from "vitest";
import { z } from "zod";
import { defineTool } from "../../../src/capabilities/index.js";
import {
  createConductor,
  memoryStore,
  type SessionConductor,
} from "../../../src/conductor/index.js";
import { scriptedModel, testClock } from "../../../src/testing/index.js";
import { emptyView, reduceView } from "../../../src/view/index.js";

const cold = { text: "Cold.", usage: { cacheWrite: 5000 } };
const warm = { text: "Warm.", usage: { cacheRead: 5000, cacheWrite: 100 } };
const look = defineTool({
  name: "look",
  description: "Looks.",
  parameters: z.object({}),
  execute: () => "x".repeat(4000),
});

function setUp(script: Parameters<typeof scriptedModel>[0]) {
  const [clock, store, invokeModel] = [testClock(), memoryStore(), scriptedModel(script)];
  async function open(options: Partial<Parameters<typeof createConductor>[0]> = {}) {
    const session = createConductor(
      { modelId: "test/one", system: "s".repeat(400), ...options },
      { ...clock.deps, store, invokeModel, condense: (messages) => messages.slice(-2) },
    );
    await session.resume("s", { create: true });
    return session;
  }
  return { clock, open };
}

function watch(session: SessionConductor) {
  const seen = { view: emptyView };
  session.subscribe(
    (signal) => {
      seen.view = reduceView(seen.view, signal);
    },
    { detail: true },
  );
  return seen;
}

describe("cache misses", () => {
  it.each<
    [string, { options?: object; minutes?: number; act?(session: SessionConductor): unknown }]
  >([
    ["expired", { minutes: 6 }],
    ["tools_changed", { options: { tools: [look] } }],
    ["system_changed", { options: { system: "Other." } }],
    ["thinking_changed", { act: (session) => session.setThinkingLevel("high") }],
    ["model_changed", { act: (session) => session.selectModel("test/two") }],
    ["condensed", { act: (session) => session.condense() }],
    ["forked", { act: (session) => session.fork(session.branch()[1]?.id ?? "") }],
    ["unknown", { minutes: 4 }],
  ])(
    "are put down to %s across a resume, in stats and the view",
    async (cause, { options, minutes = 0, act }) => {
      const { clock, open } = setUp([cold, warm, cold]);
      const first = await open();
      await first.submit("One.");
      await first.submit("Two.");
      expect(first.stats().cache).toEqual({ hitRate: 5000 / 10_100, misses: [] });

      await clock.advance(minutes * 60_000);
      const second = await open(options);
      const live = watch(second);
      await act?.(second);
      await second.submit("Three.");
      const miss = {
        cause,
        tokens: 5000,
        entryId: second.snapshot().head.leaf,
        timestamp: clock.deps.now(),
      };
      const cache = { hitRate: 5000 / 15_100, misses: [miss] };
      const third = await open();
      expect([
        second.stats().cache,
        live.view.cache,
        third.stats().cache,
        watch(third).view.cache,
      ]).toEqual(Array(4).fill(cache));
    },
  );

  it("are each listed with a provider that reports no writes", async () => {
    const usages = [
      { input: 5000 },
      { input: 100, cacheRead: 5000 },
      { input: 5200 },
      { input: 5300 },
    ];
    const { clock, open } = setUp(usages.map((usage) => ({ text: "Hi.", usage })));
    const session = await open();
    for (const minutes of [0, 1, 20, 20]) {
      await clock.advance(minutes * 60_000);
      await session.submit("Go on.");
    }
    expect(session.stats().cache.misses).toMatchObject([
      { cause: "expired", tokens: 5100 },
      { cause: "expired", tokens: 5200 },
    ]);
  });

  it.each([
    ["anthropic/claude-sonnet-5", "unknown"],
    ["openai/gpt-5.5", "expired"],
  ])("go by the lifetime that %s has when an hour is asked for", async (modelId, cause) => {
    const { clock, open } = setUp([cold, cold]);
    const session = await open({ modelId, cacheTtl: "1h" });
    await session.submit("One.");
    await clock.advance(20 * 60_000);
    await session.submit("Two.");
    expect(session.stats().cache.misses).toMatchObject([{ cause }]);
  });

  it("are none with a provider that caches nothing", async () => {
    const session = await setUp(() => ({ text: "Hi.", usage: { input: 5000 } })).open();
    await session.submit("One.");
    await session.submit("Two.");
    expect(session.stats().cache).toEqual({ hitRate: 0, misses: [] });
  });
});

describe("what fills the context", () => {
  it.each([5000, 500])("adds up to the %d tokens that the provider counted", async (input) => {
    const { open } = setUp([
      { toolCalls: [{ name: "look" }] },
      { text: "Seen.", usage: { input } },
    ]);
    const session = await open({ tools: [look] });
    const live = watch(session);
    expect(live.view.context).toMatchObject({ system: 100, results: 0, rest: 0 });
    await session.submit("Look.");
    const { context } = session.stats();
    const { system, tools, results, rest, total } = context;
    expect([total, system + tools + results + rest]).toEqual([input, input]);
    expect(results / system).toBeCloseTo(10, 0);
    expect(Math.min(tools - 1, rest)).toBeGreaterThanOrEqual(0);
    expect([live.view.context, (await open({ tools: [look] })).stats().context]).toEqual([
      context,
      context,
    ]);

    await session.fork(session.branch()[0]?.id ?? "");
    expect(live.view.context.results).toBe(0);
  });
});
