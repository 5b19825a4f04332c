import { gzipSync } from "node:zlib";
import { createConductor, defineTool, type SessionConductor } from "continuo";
import { toolOutcome } from "continuo/capabilities";
import { type Reply, scriptedAgent, scriptedModel } from "continuo/testing";
import { emptyView, reduceView, type View, type ViewSignal, viewStore } from "continuo/view";
import { build } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { deploy, eventsOf, NEVER, outline, seen, serve } from "../server/support.js";

const detail = { detail: true } as const;
const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

function lateView(session: SessionConductor): View {
  const store = viewStore(session);
  store.close();
  return store.getSnapshot();
}

describe("the view", () => {
  test("follows a call from its arguments, through approval, to its result, under one key", async () => {
    const session = await serve([
      { thinking: "Hm.", text: ["On ", "it."], toolCalls: [deploy] },
      "Done.",
    ]).open("s");
    const store = viewStore(session);
    const stages = new Set<string>();
    const keys = new Set<string>();
    store.subscribe(() => {
      const { rows, live } = store.getSnapshot();
      for (const row of [...rows, ...live]) {
        keys.add(row.key);
        if (row.kind === "tool") stages.add(row.status);
      }
    });
    await session.submit("Ship it", { requestId: "r1" });
    const [request] = store.getSnapshot().approvals;
    expect(store.getSnapshot().live).toMatchObject([{ status: "approval", approval: request }]);
    await session.resolveApproval(request?.id ?? "", "allow");

    const [prompt, reply, result, last] = session.branch().map(({ id }) => id);
    expect([...stages]).toEqual(["streaming", "waiting", "approval", "running", "done"]);
    expect(keys.size).toBe(4);
    expect(store.getSnapshot()).toMatchObject({
      live: [],
      rows: [
        { kind: "user", text: "Ship it", entryId: prompt, parentId: null, requestId: "r1" },
        { kind: "assistant", thinking: "Hm.", text: "On it.", streaming: false, entryId: reply },
        { kind: "tool", args: deploy.arguments, result: "deploy 1", entryId: result },
        { kind: "assistant", text: "Done.", entryId: last },
      ],
    });
  });

  test("shows a retry notice in place of a failed attempt's text, then the fault until the next turn", async () => {
    const cut: Reply = { text: "Half", error: { message: "Overloaded", retryable: true } };
    const session = await serve([cut, cut, cut, "Whole"]).open("s");
    const store = viewStore(session);
    const retrying = seen(store, ({ retry }) => retry);
    await session.submit("One");
    expect(await retrying).toMatchObject({ retry: { attempt: 1 }, live: [] });
    expect(outline(store.getSnapshot())).toEqual(["user: One", "fault: model"]);
    await session.submit("Two");
    expect(outline(store.getSnapshot())).toEqual(["user: One", "user: Two", "assistant: Whole"]);
  });

  test("has diffs, notes, the queue, usage and the share of the context in use", async () => {
    const edit = defineTool({
      name: "edit",
      description: "Edits.",
      parameters: { type: "object" },
      execute: () => toolOutcome({ content: "Edited.", details: { diff: "-a\n+b" } }),
    });
    const providers = {
      p: { baseUrl: "http://127.0.0.1:1", models: { m: { contextWindow: 100_000 } } },
    };
    const invokeModel = scriptedModel([
      { toolCalls: [{ name: "edit" }] },
      { text: "Ok", usage: { input: 25_000 } },
    ]);
    const session = createConductor({ modelId: "p/m", providers, tools: [edit] }, { invokeModel });
    await session.submit("Go");
    await session.executeBash("echo hello");
    session.enqueue("Later");
    expect(lateView(session)).toMatchObject({
      rows: [{}, { diff: "-a\n+b" }, {}, { kind: "note", text: expect.stringContaining("hello") }],
      queue: [{ mode: "followUp", text: "Later" }],
      usage: { input: 25_000 },
      contextShare: 0.25,
    });
  });

  test("leaves the settled rows, and the live rows that a delta is not about, as the same objects", async () => {
    const session = await serve(["Hi", { text: "Now", toolCalls: [deploy], until: NEVER }]).open(
      "s",
    );
    const store = viewStore(session);
    await session.submit("One");
    void session.submit("Two");
    const before = await seen(store, ({ live }) => live.length > 0);
    const untouchable = new Proxy(before.rows, {
      get: () => expect.fail("A delta read the settled rows."),
    });
    const view = { ...before, rows: untouchable };
    const after = reduceView(view, { kind: "tool_call_delta", id: "c", name: "look", delta: "{" });
    expect(after.rows === untouchable).toBe(true);
    expect(after.live[0]).toBe(before.live[0]);
    expect(reduceView(before, { kind: "from_a_later_release" } as unknown as ViewSignal)).toBe(
      before,
    );
    await session.dispose();
  });

  test("keeps the rows above an edited message, and replaces the rest", async () => {
    const session = await serve(["A", "B", "C"]).open("s");
    const store = viewStore(session);
    await session.submit("One");
    await session.submit("Two");
    const [first, second, edited] = store.getSnapshot().rows;
    await session.fork(edited?.kind === "user" ? edited.parentId : "");
    await session.submit("Deux");
    expect(outline(store.getSnapshot())).toEqual([
      "user: One",
      "assistant: A",
      "user: Deux",
      "assistant: C",
    ]);
    expect(store.getSnapshot().rows[0]).toBe(first);
    expect(store.getSnapshot().rows[1]).toBe(second);
  });

  test("shows the calls of an agent that reports its messages only at the end", async () => {
    const agent = scriptedAgent([{ toolCalls: [{ name: "look", result: "x" }] }, "Done."]);
    Object.assign(agent, { setHooks: undefined });
    const session = createConductor({ modelId: "test/fake" }, { agent });
    const store = viewStore(session);
    const running = seen(store, (view) => outline(view).includes("look running"));
    await session.submit("Go");
    await running;
    expect(outline(store.getSnapshot())).toEqual(["user: Go", "look done", "assistant: Done."]);
  });

  test("a listener that throws keeps no other from hearing", async () => {
    const errors: unknown[] = [];
    const session = createConductor(
      { modelId: "test/fake" },
      { invokeModel: scriptedModel(["Hi"]), onError: (error) => errors.push(error) },
    );
    const store = viewStore(session);
    store.subscribe(() => expect.fail("oops"));
    const answered = seen(store, ({ rows }) => rows.length === 2);
    await session.submit("Go");
    await answered;
    expect(errors[0]).toMatchObject({ message: "oops" });
  });
});

const words = fc.array(fc.string({ unit: "grapheme", minLength: 1, maxLength: 3 }), {
  minLength: 1,
  maxLength: 3,
});
const reply: fc.Arbitrary<Reply> = fc.record(
  {
    text: words,
    thinking: fc.constant("Hm."),
    toolCalls: fc.array(
      fc.record({ name: fc.constantFrom("noisy", "quiet", "deploy", "unknown") }),
      { maxLength: 3 },
    ),
    error: fc.oneof(
      { weight: 3, arbitrary: fc.constant(undefined) },
      fc.record({ message: fc.constant("No."), retryable: fc.boolean() }),
    ),
  },
  { requiredKeys: ["text"] },
);
const MOVES = {
  submit: (session) => session.submit("Go"),
  steer: (session) => session.enqueue("Instead", "steer"),
  abort: (session) => session.abort(),
  allow: (session) => session.resolveApproval(session.pendingApprovals()[0]?.id ?? "-", "allow"),
  deny: (session) => session.resolveApproval(session.pendingApprovals()[0]?.id ?? "-", "deny"),
  retry: (session) => session.continueTurn(),
  fork: (session) => session.isBusy() || session.fork(session.branch().at(-2)?.id ?? null),
  condense: (session) => session.isBusy() || session.condense(),
} satisfies Record<string, (session: SessionConductor) => unknown>;
const move = fc.record({
  name: fc.constantFrom("submit", ...(Object.keys(MOVES) as (keyof typeof MOVES)[])),
  ticks: fc.nat(300),
});

function randomSession(replies: Reply[]): SessionConductor {
  const tool = (name: string, progress: string[]) =>
    defineTool({
      name,
      description: "A tool.",
      parameters: { type: "object" },
      readOnly: name !== "deploy",
      async execute(_args, context) {
        for (const text of progress) await context.progress(text);
        return name;
      },
    });
  const tools = [
    tool("noisy", ["😀".repeat(5000), "😀".repeat(4000), "!"]),
    tool("quiet", []),
    tool("deploy", ["…"]),
  ];
  return createConductor(
    { modelId: "test/fake", tools, policy: ({ name }) => (name === "deploy" ? "ask" : "allow") },
    {
      invokeModel: scriptedModel((_request, index) => replies[index] ?? "The end."),
      approve: "manual",
      sleep: async () => {},
      condense: (messages, force) =>
        force
          ? messages.slice(
              Math.max(
                0,
                messages.findLastIndex(({ role }) => role === "user"),
              ),
            )
          : messages,
    },
  );
}

test("the view built live equals a late subscriber's at every signal, and a reconnecting client's", async () => {
  const kinds = new Set<string>();
  const sessions = [
    fc.array(reply, { minLength: 3, maxLength: 10 }),
    fc.array(move, { minLength: 4, maxLength: 12 }),
  ] as const;
  const property = fc.asyncProperty(
    ...sessions,
    fc.integer({ min: 1, max: 20_000 }),
    async (replies, moves, replayBytes) => {
      const session = randomSession(replies);
      const server = serve([], { open: () => session, limits: { replayBytes } });
      const pairs: [live: View, late: View][] = [];
      let live = emptyView;
      session.subscribe((signal) => {
        kinds.add(signal.kind);
        live = reduceView(live, signal);
        pairs.push([live, lateView(session)]);
      }, detail);

      let [remote, lastId] = [emptyView, ""];
      async function comeBack(isLast: (signal: ViewSignal) => boolean) {
        const events = eventsOf(await server.get("s/signals", { "last-event-id": lastId }));
        for (const { id, signal } of await events.until(isLast))
          [remote, lastId] = [reduceView(remote, signal), id];
        await events.leave();
      }
      const named = (name: string) => {
        session.setSessionName(name);
        return (signal: ViewSignal) => "busy" in signal && signal.name === name;
      };

      await comeBack(() => true);
      const running: unknown[] = [];
      for (const [at, { name, ticks }] of moves.entries()) {
        running.push(MOVES[name](session));
        for (let tick = 0; tick < ticks; tick++) await undefined;
        if (ticks % 3 === 0) await comeBack(named(`after ${at}`));
      }
      await Promise.all(running);
      await session.whenIdle();
      await comeBack(named("at the end"));

      for (const [early, late] of pairs) {
        expect(early).toEqual(late);
        const keys = [...early.rows, ...early.live].map(({ key }) => key);
        expect(new Set(keys).size).toBe(keys.length);
      }
      expect(asJson(remote)).toEqual(asJson(live));
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });
  expect([...kinds]).toEqual(
    expect.arrayContaining([
      "retry",
      "approval_end",
      "tool_progress",
      "compacted",
      "fault",
      "queue",
    ]),
  );
});

test("the entry bundles for a browser from its own source alone, in under 10 kB gzipped", async () => {
  const { outputFiles, metafile } = await build({
    entryPoints: ["src/view/index.ts"],
    platform: "browser",
    format: "esm",
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith("src/"))).toEqual([]);
  expect(outputFiles[0]?.text).not.toMatch(/\b(process|Buffer|require)\b|node:/);
  expect(gzipSync(outputFiles[0]?.contents ?? "").length).toBeLessThan(10_000);
});
