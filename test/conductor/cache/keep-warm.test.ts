import { afterEach, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { defineTool, externalTool } from "../../../src/capabilities/index.js";
import { createConductor, memoryStore } from "../../../src/conductor/index.js";
import { stream } from "../../../src/gateway/index.js";
import { deferred } from "../../../src/internal/deferred.js";
import { delegateTool } from "../../../src/swarm/index.js";
import { mockProvider, testClock } from "../../../src/testing/index.js";

const MINUTE = 60_000;
const cost = { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5 };
const usage = { input: 3, cacheWrite: 10_000, output: 5 };
const done = { text: "Done.", usage };
const call = (name: string, args = {}) => ({ toolCalls: [{ name, arguments: args }], usage });
const closers: (() => Promise<void>)[] = [];
afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close();
});

async function setUp(
  script: Parameters<typeof mockProvider>[0],
  options: Partial<Parameters<typeof createConductor>[0]> = {},
  deps: Parameters<typeof createConductor>[1] = {},
  provider: Parameters<typeof mockProvider>[1] = {},
) {
  const mock = await mockProvider(script, {
    api: "anthropic-messages",
    model: { cost },
    ...provider,
  });
  const served = mock.providers.mock;
  const models = { ...served?.models, other: served?.models?.scripted ?? {} };
  const providers = { mock: { ...served, models } };
  const [clock, store, errors] = [testClock(), memoryStore(), [] as unknown[]];
  const [started, finish] = [deferred(), deferred()];
  const parameters = z.object({});
  const tools = [
    defineTool({
      ...{ name: "build", description: "Builds.", parameters },
      async execute() {
        started.resolve();
        await finish.promise;
        return "Built.";
      },
    }),
    externalTool({ name: "ask", description: "Asks.", parameters }),
    defineTool({
      ...{ name: "nap", description: "Sleeps.", parameters: z.object({ ms: z.number() }) },
      durable: true,
      async execute({ ms }, { sleep }) {
        await sleep("nap", ms);
        return "Awake.";
      },
    }),
    delegateTool(),
  ];
  const open = () => {
    const session = createConductor(
      { ...mock, providers, sessionId: "s", tools, ...options },
      { ...clock.deps, store, onError: (error) => errors.push(error), ...deps },
    );
    closers.push(() => session.dispose());
    return session;
  };
  closers.push(() => mock.close());
  const session = open();
  const keepAlives = () => mock.requests.filter(({ keepAlive }) => keepAlive);
  async function buildFor(ms: number) {
    const turn = session.submit("Go.");
    await started.promise;
    await clock.advance(ms);
    finish.resolve();
    return turn;
  }
  return { mock, clock, store, errors, session, open, keepAlives, buildFor };
}

describe("keep-alives during a turn", () => {
  it("repeat the last request with no output, and count towards usage", async () => {
    const t = await setUp([call("build"), done], { system: "Be brief." });
    const { fault, usage: spent } = await t.buildFor(10 * MINUTE);
    const { stream: _, ...first } = t.mock.requests[0]?.body ?? {};
    expect(t.keepAlives().map(({ body }) => body)).toEqual(
      Array(2).fill({ ...first, max_tokens: 0 }),
    );
    expect(spent.cacheRead).toBe(2 * (t.keepAlives()[0]?.tokens ?? 0));
    expect([fault, t.mock.refusals, t.errors]).toEqual([undefined, [], []]);
    await t.clock.advance(60 * MINUTE);
    expect(t.keepAlives()).toHaveLength(2);
  });

  it.each([
    [0.1, 22],
    [0.2, 10],
    [1, 0],
  ])(
    "at a read price of %d stop after %d, before they cost what a miss would",
    async (cacheRead, count) => {
      const t = await setUp(
        [call("build"), done],
        {},
        {},
        { model: { cost: { ...cost, cacheRead } } },
      );
      await t.buildFor(24 * 60 * MINUTE);
      expect(t.keepAlives()).toHaveLength(count);
    },
  );

  it("follow a lifetime of an hour", async () => {
    const t = await setUp([call("build"), done], { cacheTtl: "1h" });
    await t.buildFor(61 * MINUTE);
    expect(t.keepAlives().map(({ body }) => body.cache_control)).toEqual([
      { type: "ephemeral", ttl: "1h" },
    ]);
  });

  it("go on while it is parked, and write nothing until it goes on", async () => {
    const t = await setUp([call("ask"), done]);
    await t.session.submit("Go.");
    const stored = (await t.store.read("s"))?.length;
    await t.clock.advance(5 * MINUTE);
    expect([t.keepAlives().length, (await t.store.read("s"))?.length]).toEqual([1, stored]);
    await t.session.resolveWait(t.session.pendingWaits()[0]?.id ?? "", "Yes.");
    await t.session.whenIdle();
    const other = t.open();
    await other.resume("s");
    expect(other.stats()).toEqual(t.session.stats());
  });

  it.each([
    [20 * MINUTE, 4],
    [24 * 60 * MINUTE, 0],
  ])("cover a sleep of %d ms with %d", async (ms, count) => {
    const t = await setUp([call("nap", { ms }), done]);
    await t.session.submit("Go.");
    await t.clock.advance(ms);
    expect([t.keepAlives().length, t.session.stats().assistantMessages]).toEqual([count, 2]);
  });

  it("keep a sub-agent and its parent warm, at the parent's expense", async () => {
    const t = await setUp([call("delegate", { task: "Build." }), call("build"), done, done]);
    const { usage: spent } = await t.buildFor(5 * MINUTE);
    expect(t.keepAlives()).toHaveLength(2);
    expect(spent.cacheRead).toBe(t.keepAlives().reduce((sum, { tokens }) => sum + tokens, 0));
  });

  it("stop short of a cost cap", async () => {
    const t = await setUp([call("build"), done], { limits: { maxSessionCost: 0.0255 } });
    expect((await t.buildFor(10 * MINUTE)).fault).toBeUndefined();
    expect(t.keepAlives()).toEqual([]);
  });

  it("stop short of a token cap", async () => {
    const t = await setUp([call("build"), done], { limits: { maxSessionTokens: 10_100 } });
    expect((await t.buildFor(10 * MINUTE)).fault).toBeUndefined();
    expect(t.keepAlives()).toEqual([]);
  });

  it("that are refused fail no turn, and are not tried again", async () => {
    let refused = 0;
    const t = await setUp([call("build"), done], {
      keepWarm: "always",
      fetch: async (url, init) => {
        if (JSON.parse(init.body).max_tokens !== 0) return fetch(url, init);
        refused++;
        return Response.json({ error: { message: "Too few tokens." } }, { status: 400 });
      },
    });
    expect((await t.buildFor(10 * MINUTE)).fault).toBeUndefined();
    await t.clock.advance(10 * MINUTE);
    expect([refused, String(t.errors)]).toEqual([1, expect.stringContaining("kept warm")]);
  });

  it.each<[string, ...(Parameters<typeof setUp> extends [unknown, ...infer Rest] ? Rest : never)]>([
    ["it is off", { keepWarm: "off" }],
    ["thinking has a budget", { thinking: "low" }],
    ["the host has its own invokeModel", {}, { invokeModel: (...request) => stream(...request) }],
    ["the dialect has none", {}, {}, { api: "bedrock-converse" }],
  ])("are not sent if %s", async (_, ...rest) => {
    const t = await setUp([call("build"), done], ...rest);
    await t.buildFor(10 * MINUTE);
    expect([t.mock.requests.length, t.errors]).toEqual([2, []]);
  });

  it("are not sent under a sleep that is instant, even one that moves the clock", async () => {
    let time = 0;
    const deps = {
      now: () => time,
      sleep: async (ms: number) => {
        time += ms;
      },
    };
    const t = await setUp([call("build"), done], { keepWarm: "always" }, deps);
    await t.buildFor(0);
    expect(t.mock.requests).toHaveLength(2);
  });

  it("are not sent once the cache has expired, as after a machine has slept", async () => {
    let time = 0;
    const woken = deferred();
    const t = await setUp([call("ask")], {}, { now: () => time, sleep: () => woken.promise });
    await t.session.submit("Go.");
    const read = vi.spyOn(t.store, "read");
    time = 6 * MINUTE;
    woken.resolve();
    await new Promise(setImmediate);
    expect(read).not.toHaveBeenCalled();
    expect(t.mock.requests).toHaveLength(1);
  });
});

describe("keep-alives after a turn", () => {
  const idle = async () => {
    const t = await setUp([done, done], { keepWarm: "always" });
    await t.session.submit("Hi.");
    return t;
  };

  it.each(["dispose", "newSession"] as const)(
    "last a short while, and are stored on %s",
    async (leave) => {
      const t = await idle();
      await t.clock.advance(60 * MINUTE);
      const { cost: spent } = t.session.stats();
      await t.session[leave]();
      const other = t.open();
      await other.resume("s");
      expect([t.keepAlives().length, other.stats().cost, t.errors]).toEqual([2, spent, []]);
    },
  );

  it("stop when the next request would not read the cache", async () => {
    const t = await idle();
    t.session.setThinkingLevel("high");
    await t.clock.advance(5 * MINUTE);
    expect(t.keepAlives()).toEqual([]);
  });

  it.each([
    ["go on when the tools are set again as they were", "", 1],
    ["stop when a tool's description changes", " Now more.", 0],
  ])("%s", async (_, added, count) => {
    const t = await idle();
    t.session.setTools(
      t.session.tools().map((tool) => ({ ...tool, description: tool.description + added })),
    );
    await t.clock.advance(5 * MINUTE);
    expect(t.keepAlives()).toHaveLength(count);
  });

  it("go to a fallback model only while it has the turn", async () => {
    const missing = { error: { status: 404, message: "No such model." } };
    const t = await setUp([missing, call("build"), done], {
      keepWarm: "always",
      fallbackModels: ["mock/other"],
    });
    expect((await t.buildFor(5 * MINUTE)).fault).toBeUndefined();
    await t.clock.advance(10 * MINUTE);
    expect(t.keepAlives().map(({ body }) => body.model)).toEqual(["other"]);
  });

  it.each(["the next is due", "it is disposed"])(
    "report their usage if another process has written when %s",
    async (when) => {
      const t = await idle();
      await t.clock.advance(5 * MINUTE);
      const other = t.open();
      await other.resume("s");
      await other.submit("Mine now.");
      await other.dispose();
      const stored = await t.store.read("s");
      if (when === "the next is due") await t.clock.advance(10 * MINUTE);
      await t.session.dispose();
      expect(t.keepAlives()).toHaveLength(1);
      expect(t.errors).toMatchObject([{ usage: { cacheRead: t.keepAlives()[0]?.tokens } }]);
      expect([await t.store.read("s"), t.session.snapshot().fault]).toEqual([stored, undefined]);
    },
  );
});
