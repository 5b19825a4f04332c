import { createConductor } from "continuo/conductor";
import { createSessionHandler } from "continuo/server";
import { type CrewDeps, type CrewSignal, createCrew } from "continuo/swarm";
import { connect, type View } from "continuo/view";
import { type ClusterOptions, connectCluster, type WorkerOptions } from "continuo/workers";
import { describe, expect, it, onTestFinished } from "vitest";
import { OUTCOME_UNKNOWN } from "../../src/internal/index.js";
import { eventually, gate, newSchema, usePostgres } from "../postgres/support.js";
import {
  act,
  type Brain,
  callAct,
  MEMBERS,
  modelOf,
  never,
  recorded,
  sessionsOf,
  shown,
  storedBranch,
  storedTexts,
} from "./support.js";

const database = usePostgres();
const echo: Brain = (prompt) => `re: ${prompt}`;
const actOnce: Brain = (prompt, step) => (step === 0 ? callAct(prompt) : `re: ${prompt}`);
const hangsOn =
  (held: string): Brain =>
  (prompt) =>
    prompt === held ? { text: "…", until: never } : `re: ${prompt}`;
const asking = { policy: () => "ask" as const };

/** Nodes that share nothing but the database. */
function newCluster(options: Partial<ClusterOptions> = {}) {
  const schema = newSchema();
  const errors: unknown[] = [];
  async function node() {
    const onError = (error: unknown) => errors.push(error);
    const cluster = await connectCluster({
      connection: database.server().url,
      schema,
      onError,
      ...options,
    });
    onTestFinished(() => cluster.close({ graceMs: 0 }));
    return cluster;
  }
  const worker = async (session: WorkerOptions["session"]) => (await node()).work({ session });
  return { schema, errors, node, worker };
}

describe("commands", () => {
  it("run on a worker, whose signals reach every node as a conductor would give them", async () => {
    const { node, worker, errors } = newCluster();
    const create = sessionsOf(actOnce, { tools: [act(() => "done\u0000")] });
    const [a, b] = await Promise.all([node(), node(), worker(create)]);
    const [sender, watcher] = await Promise.all([a.open("my.session"), b.open("my.session")]);
    const signals = recorded(watcher);
    for (const input of ["one\u0000", "two"]) {
      await sender.submit(input);
      await sender.whenIdle();
    }
    expect(await watcher.whenIdle()).toMatchObject({ phase: "idle", modelId: "test/fake" });

    const local = create("local", a.store);
    const expected: string[] = [];
    local.subscribe(({ kind }) => expected.push(kind));
    for (const input of ["one", "two"]) await local.submit(input);
    const plain = signals.map(({ kind }) => kind).filter((kind) => expected.includes(kind));
    expect(plain).toEqual(expected);
    expect(signals.filter(({ kind }) => kind === "reset")).toHaveLength(1);
    expect((await storedTexts(b.store, "my.session")).slice(0, 4)).toEqual([
      "one\u0000",
      "act",
      "done\u0000",
      "re: one\u0000",
    ]);
    expect(errors).toEqual([]);
  });

  it("keep one session's order over several nodes and workers, and take a requestId once", async () => {
    const { node, worker, errors } = newCluster();
    const [a, b] = await Promise.all([
      node(),
      node(),
      worker(sessionsOf(echo)),
      worker(sessionsOf(echo)),
    ]);
    const sessions = await Promise.all([a.open("s"), b.open("s")]);
    const inputs = Array.from({ length: 30 }, (_, n) => `input ${n}`);
    for (const [n, input] of inputs.entries()) {
      await sessions[n % 2]?.submit(input, { requestId: input });
      await sessions[(n + 1) % 2]?.submit(input, { requestId: input });
    }
    await sessions[0].whenIdle();
    expect(await storedTexts(a.store, "s")).toEqual(
      inputs.flatMap((input) => [input, `re: ${input}`]),
    );
    expect(errors).toEqual([]);
  });

  it("wait, in order, until there is a worker", async () => {
    const { node, worker } = newCluster();
    const web = await node();
    const session = await web.open("s");
    await Promise.all([
      session.submit("a"),
      session.submit("b"),
      session.clearQueue(),
      session.abort(),
      session.submit("c"),
    ]);
    await worker(sessionsOf(echo));
    await session.whenIdle();
    expect(await storedTexts(web.store, "s")).toEqual(["a", "c", "re: c"]);
  });

  it("abort a turn that runs elsewhere", async () => {
    const { node, worker } = newCluster();
    const [web] = await Promise.all([node(), worker(sessionsOf(hangsOn("a")))]);
    const session = await web.open("s");
    const text = shown(session);
    await session.submit("a");
    await eventually(() => expect(text()).toBe("…"));
    await session.abort();
    expect((await session.whenIdle()).fault).toEqual({
      kind: "aborted",
      message: expect.any(String),
    });
  });

  it("steer the running turn ahead of follow-ups, and start a turn if none runs", async () => {
    const { node, worker } = newCluster();
    const tool = gate();
    const brain: Brain = (prompt) => (prompt === "a" ? callAct(prompt) : `re: ${prompt}`);
    const [web] = await Promise.all([
      node(),
      worker(sessionsOf(brain, { tools: [act(() => tool.opened)] })),
    ]);
    const session = await web.open("s");
    const signals = recorded(session);
    await session.enqueue("a", "steer");
    await eventually(() =>
      expect(signals).toContainEqual(expect.objectContaining({ kind: "tool_start" })),
    );
    await session.submit("later");
    await session.enqueue("now", "steer");
    await eventually(() => expect(signals).toContainEqual({ kind: "queue", count: 2 }));
    tool.open();
    await session.whenIdle();
    expect(await storedTexts(web.store, "s")).toEqual([
      "a",
      "act",
      "ok",
      "now",
      "re: now",
      "later",
      "re: later",
    ]);
  });

  it("approve a parked call once, on another worker than the one that asked", async () => {
    const { node, worker } = newCluster();
    const effects: string[] = [];
    const create = sessionsOf(
      actOnce,
      { ...asking, tools: [act((label) => void effects.push(label))] },
      { approve: "manual" },
    );
    const [web, first] = await Promise.all([node(), worker(create)]);
    const sender = await web.open("s");
    await sender.submit("a");
    await sender.whenIdle();
    await first.close();

    await worker(create);
    const session = await (await node()).open("s");
    const [reset] = recorded(session);
    const id = (reset?.kind === "reset" && reset.approvals[0]?.id) || "";
    expect(effects).toEqual([]);
    await Promise.all([session.resolveApproval(id, "allow"), sender.resolveApproval(id, "allow")]);
    await session.whenIdle();
    expect(effects).toEqual(["a"]);
    expect(await storedTexts(web.store, "s")).toEqual(["a", "act", "ok", "re: a"]);
  });

  it("deny a parked call for new input, which does not overtake the input that waits", async () => {
    const { node, worker } = newCluster();
    const brain: Brain = (prompt) => (prompt === "a" ? callAct(prompt) : `re: ${prompt}`);
    const web = await node();
    const session = await web.open("s");
    await Promise.all([session.submit("a"), session.submit("b")]);
    await worker(
      sessionsOf(brain, { ...asking, tools: [act(() => "ran")] }, { approve: "manual" }),
    );
    await session.whenIdle();
    await session.submit("c");
    await session.whenIdle();
    const texts = await storedTexts(web.store, "s");
    expect(texts.slice(3)).toEqual(["b", "re: b", "c", "re: c"]);
    expect(texts).not.toContain("ran");
  });

  it("retry a turn that failed, and fork", async () => {
    const { node, worker } = newCluster();
    let down = true;
    const brain: Brain = (prompt) => (down ? { error: { message: "Down." } } : `re: ${prompt}`);
    const [web] = await Promise.all([node(), worker(sessionsOf(brain))]);
    const session = await web.open("s");
    await session.submit("a");
    expect((await session.whenIdle()).fault).toMatchObject({ kind: "model" });
    down = false;
    await session.continueTurn();
    expect((await session.whenIdle()).fault).toBeUndefined();
    expect(await storedTexts(web.store, "s")).toEqual(["a", "re: a"]);

    await session.fork(null);
    await session.submit("b");
    await session.whenIdle();
    expect(await storedTexts(web.store, "s")).toEqual(["b", "re: b"]);
  });

  it("are refused on the node that gets them, with the cause", async () => {
    const { node, schema } = newCluster();
    const web = await node();
    const session = await web.open("s");
    await expect(web.open("../s")).rejects.toThrow(/cannot be a sessionId/);
    await expect(session.submit(" ")).rejects.toMatchObject({ code: "invalid_input" });
    await expect(session.enqueue("a", "soon" as never)).rejects.toThrow(/queue mode/);
    await expect(session.resolveApproval("id", "yes" as never)).rejects.toThrow(/decision/);
    await expect(session.fork("absent")).rejects.toMatchObject({ code: "unknown_entry" });
    await expect(web.work({})).rejects.toThrow(/session function/);
    await expect(web.work({ session: sessionsOf(echo), concurrency: 0 })).rejects.toThrow(
      /concurrency/,
    );

    await database
      .pool()
      .query(
        `INSERT INTO ${schema}.inbox (session_id, json, is_input) SELECT 's', '', true FROM generate_series(1, 1000)`,
      );
    await expect(session.submit("a")).rejects.toMatchObject({ code: "busy" });
    await session.abort();

    const idle = session.whenIdle().catch((error) => error);
    await web.close();
    expect(await idle).toMatchObject({ code: "disposed" });
    await expect(session.submit("a")).rejects.toMatchObject({ code: "disposed" });
    await expect(web.open("s")).rejects.toMatchObject({ code: "disposed" });
    await expect(connectCluster({ connection: database.pool() })).rejects.toThrow(
      /connection must be/,
    );
    await expect(connectCluster({ url: "" } as never)).rejects.toThrow(/options\.url is not known/);
  });
});

describe("shutting down", () => {
  it("lets the running step finish, and another worker takes the next", async () => {
    const { node, worker, errors } = newCluster();
    const [tool, asked, effects] = [gate(), [] as string[], [] as string[]];
    const named = (name: string) =>
      sessionsOf(
        (prompt, step, request) => {
          asked.push(name);
          return actOnce(prompt, step, request);
        },
        {
          tools: [
            act(() => {
              effects.push(name);
              return tool.opened;
            }),
          ],
        },
      );
    const [web, leaving] = await Promise.all([node(), worker(named("leaving"))]);
    const session = await web.open("s");
    const [signals, text] = [recorded(session), shown(session)];
    await session.submit("a");
    await eventually(() => expect(effects).toEqual(["leaving"]));
    const closed = leaving.close({ graceMs: 100_000 });
    tool.open();
    await closed;
    await worker(named("next"));
    await session.whenIdle();

    expect(await storedTexts(web.store, "s")).toEqual(["a", "act", "ok", "re: a"]);
    expect({ asked, effects, text: text(), errors }).toEqual({
      asked: ["leaving", "next"],
      effects: ["leaving"],
      text: "re: a",
      errors: [],
    });
    expect(signals.filter(({ kind }) => kind === "idle" || kind === "fault")).toEqual([
      { kind: "idle" },
    ]);
    expect(signals).not.toContainEqual(expect.objectContaining({ interrupted: true }));
  });

  it("cuts a tool short after the grace period, and it is not run again", async () => {
    const { node, worker } = newCluster();
    const stops: AbortSignal[] = [];
    const create = sessionsOf(actOnce, {
      tools: [
        act((_, signal) => {
          stops.push(signal);
          return never;
        }),
      ],
    });
    const [web, leaving] = await Promise.all([node(), worker(create)]);
    const session = await web.open("s");
    const calls: string[] = [];
    session.subscribe(({ kind }) => kind.startsWith("tool_") && calls.push(kind));
    await session.submit("a");
    await eventually(() => expect(stops).toHaveLength(1));
    await Promise.all([worker(create), leaving.close({ graceMs: 0 })]);
    expect((await session.whenIdle()).fault).toBeUndefined();
    expect(await storedTexts(web.store, "s")).toEqual(["a", "act", OUTCOME_UNKNOWN, "re: a"]);
    expect(stops.map(({ aborted }) => aborted)).toEqual([true]);
    expect(calls.join()).toMatch(/^(tool_start,tool_end,?)+$/);
  });

  it("withdraws the reply that was cut short", async () => {
    const { node, worker } = newCluster();
    const [web, leaving] = await Promise.all([node(), worker(sessionsOf(hangsOn("a")))]);
    const session = await web.open("s");
    const text = shown(session);
    await session.submit("a");
    await eventually(() => expect(text()).toBe("…"));
    await Promise.all([worker(sessionsOf(echo)), leaving.close({ graceMs: 0 })]);
    await session.whenIdle();
    expect(text()).toBe("re: a");
  });

  it("honours an abort that came while no worker had the turn, and does not repeat one", async () => {
    const { node, worker } = newCluster();
    const [web, first] = await Promise.all([node(), worker(sessionsOf(hangsOn("a")))]);
    const session = await web.open("s");
    const text = shown(session);
    await Promise.all([session.submit("a"), session.submit("b")]);
    await eventually(() => expect(text()).toBe("…"));
    await first.close({ graceMs: 0 });
    await session.abort();

    const second = await worker(sessionsOf((prompt) => ({ text: `on ${prompt}`, until: never })));
    await eventually(() => expect(text()).toBe("on b"));
    await session.submit("c");
    const signals = recorded(session);
    await eventually(() =>
      expect(signals).toContainEqual(
        expect.objectContaining({ queue: [{ mode: "followUp", text: "c" }] }),
      ),
    );
    await second.close({ graceMs: 0 });
    await worker(sessionsOf(echo));
    await session.whenIdle();
    expect(await storedTexts(web.store, "s")).toEqual(["a", "b", "re: b", "c", "re: c"]);
  });
});

describe("trouble", () => {
  it("lets many nodes start at once on an empty database", async () => {
    await database.pool().query("CREATE DATABASE empty");
    const url = Object.assign(new URL(database.server().url), { pathname: "/empty" });
    const { node } = newCluster({ connection: url.href });
    const nodes = await Promise.all(Array.from({ length: 6 }, node));
    expect(await Promise.all(nodes.map(({ store }) => store.list()))).toEqual(Array(6).fill([]));
  });

  it("rides out a restart of the database without a fault or a lost result", async () => {
    const { node, worker } = newCluster({ leaseMs: 60_000 });
    const [started, tool] = [gate(), gate()];
    const create = sessionsOf(actOnce, {
      tools: [
        act(() => {
          started.open();
          return tool.opened;
        }),
      ],
    });
    const [web] = await Promise.all([node(), worker(create)]);
    const session = await web.open("s");
    const signals = recorded(session);
    await session.submit("a");
    await started.opened;
    await database.server().crash();
    tool.open();
    await expect(session.submit("refused")).rejects.toThrow();
    await database.server().start();
    await session.whenIdle();
    expect(await storedTexts(web.store, "s")).toEqual(["a", "act", "ok", "re: a"]);
    expect(signals.filter(({ kind }) => kind === "idle" || kind === "fault")).toEqual([
      { kind: "idle" },
    ]);
  });

  it("sets aside a session that no worker can run, says so, and keeps its input", async () => {
    const { node, worker, errors } = newCluster({ maxAttempts: 2 });
    const forgetsTheStore = () =>
      createConductor({ modelId: "test/fake" }, { invokeModel: modelOf(echo) });
    const [web, broken] = await Promise.all([node(), worker(forgetsTheStore)]);
    const session = await web.open("s");
    const signals = recorded(session);
    await session.submit("a");
    await eventually(() => expect(signals.at(-1)).toEqual({ kind: "idle" }));
    expect((await session.whenIdle()).fault).toMatchObject({
      kind: "persistence",
      code: "shelved",
    });
    expect(errors.map(String)).toEqual(Array(2).fill(expect.stringMatching(/must pass its store/)));

    await Promise.all([broken.close(), worker(sessionsOf(echo))]);
    await session.continueTurn();
    expect((await session.whenIdle()).fault).toBeUndefined();
    expect(await storedTexts(web.store, "s")).toEqual(["a", "re: a"]);
  });

  it("finds a command whose node died before it had added the job", async () => {
    const { node, worker, schema } = newCluster({ leaseMs: 500 });
    const web = await node();
    const session = await web.open("s");
    await session.submit("a");
    const lost = await database
      .pool()
      .query("DELETE FROM bullmq.job WHERE queue = $1", [`${schema}.sessions`]);
    await database
      .pool()
      .query("DELETE FROM bullmq.dedup WHERE queue = $1", [`${schema}.sessions`]);
    expect(lost.rowCount).toBe(1);
    await worker(sessionsOf(echo));
    await session.whenIdle();
    expect(await storedTexts(web.store, "s")).toEqual(["a", "re: a"]);
  });

  it("waits for a conductor outside the cluster, and shows followers what it wrote", async () => {
    const { node, worker } = newCluster({ leaseMs: 4000 });
    const [web] = await Promise.all([node(), worker(sessionsOf(echo))]);
    const [session, pool] = [await web.open("s"), database.pool()];
    const signals = recorded(session);
    const [asked, reply] = [gate(), gate()];
    const local = sessionsOf(
      () => {
        asked.open();
        return { text: "local", until: reply.opened };
      },
      {
        sessionId: "s",
      },
    )("s", web.store);
    const turn = local.submit("a");
    await asked.opened;
    await session.submit("b");
    await eventually(async () =>
      expect(
        (
          await pool.query(
            "SELECT FROM bullmq.job WHERE state = 'delayed' AND data->>'sessionId' = 's'",
          )
        ).rowCount,
      ).toBe(1),
    );
    reply.open();
    await Promise.all([turn, session.whenIdle()]);
    expect(await storedTexts(web.store, "s")).toEqual(["a", "local", "b", "re: b"]);
    expect(signals.findLast(({ kind }) => kind === "reset")).toMatchObject({
      messages: { length: 2 },
    });
  });
});

describe("behind a load balancer", () => {
  async function twoHandlers({ node }: ReturnType<typeof newCluster>) {
    const handlers = (await Promise.all([node(), node()])).map(({ open }) =>
      createSessionHandler({ authorize: () => true, open }),
    );
    onTestFinished(
      async () => void (await Promise.all(handlers.map((handler) => handler.close()))),
    );
    return (first: number) => {
      let requests = first;
      const client = connect("http://app.test/sessions/s", {
        fetch: (url, init) =>
          (handlers[requests++ % 2] as (typeof handlers)[0])(new Request(url, init)),
      });
      onTestFinished(client.subscribe(() => undefined));
      return client;
    };
  }
  const textsOf = (rows: View["rows"]) => rows.map((row) => ("text" in row ? row.text : row.kind));

  it("serves a client that arrives in the middle of a reply, and signals of any size", async () => {
    const cluster = newCluster();
    const [large, reply] = ["😀\u0000".repeat(400_000), gate()];
    await cluster.worker(sessionsOf(() => ({ text: ["Hel", "lo ", large], until: reply.opened })));
    const sender = await (await cluster.node()).open("s");
    await sender.submit("a");
    const text = shown(sender);
    await eventually(() => expect(sender.snapshot().phase).toBe("streaming"));
    await eventually(() => expect(text().length).toBe(6 + large.length));
    await sender.dispose();

    const late = (await twoHandlers(cluster))(0);
    await eventually(() => expect(late.getSnapshot().ready).toBe(true));
    expect(late.getSnapshot().busy).toBe(true);
    expect(textsOf(late.getSnapshot().live).join() === `Hello ${large}`).toBe(true);
    reply.open();
    await eventually(() => expect(late.getSnapshot().busy).toBe(false));
    expect(textsOf(late.getSnapshot().rows).join() === `a,Hello ${large}`).toBe(true);
    expect(cluster.errors).toEqual([]);
  });

  it("streams a chat reply to its end across a change of worker", async () => {
    const cluster = newCluster();
    const [started, tool] = [gate(), gate()];
    const tools = [
      act(() => {
        started.open();
        return tool.opened;
      }),
    ];
    const leaving = await cluster.worker(sessionsOf(actOnce, { tools }));
    const handler = createSessionHandler({
      authorize: () => true,
      open: (await cluster.node()).open,
    });
    onTestFinished(handler.close);
    const messages = [{ id: "m", role: "user", parts: [{ type: "text", text: "a" }] }];
    const post = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ messages }),
    };
    const body = (await handler(new Request("http://app.test/s/chat", post))).text();
    await started.opened;
    const closed = leaving.close();
    tool.open();
    await closed;
    await cluster.worker(sessionsOf(actOnce, { tools }));

    expect(await body).toMatch(/"tool-output-available".*"delta":"re: a".*"finish"/s);
    expect(await body).not.toContain('"error"');
  });

  it("takes each request on another node: submit, approve, steer and stop", async () => {
    const cluster = newCluster();
    const brain: Brain = (prompt, step) =>
      step === 0 ? callAct(prompt) : { text: "…", until: never };
    await cluster.worker(
      sessionsOf(brain, { ...asking, tools: [act(() => "ok")] }, { approve: "manual" }),
    );
    const clientAt = await twoHandlers(cluster);
    const [one, other] = [clientAt(0), clientAt(1)];

    await one.submit("a");
    await eventually(() => expect(other.getSnapshot().approvals).toHaveLength(1));
    await one.resolveApproval(other.getSnapshot().approvals[0]?.id ?? "", "allow");
    await eventually(() => expect(textsOf(other.getSnapshot().live)).toEqual(["…"]));
    await other.steer("b");
    await eventually(() => expect(one.getSnapshot().queue).toEqual([{ mode: "steer", text: "b" }]));
    await other.abort();
    for (const client of [one, other]) {
      await eventually(() =>
        expect(client.getSnapshot()).toMatchObject({
          busy: false,
          queue: [],
          fault: { kind: "aborted" },
        }),
      );
    }
    expect(one.getSnapshot().rows).toEqual(other.getSnapshot().rows);
    expect(
      (await storedBranch((await cluster.node()).store, "s")).map(({ role }) => role).slice(0, 3),
    ).toEqual(["user", "assistant", "tool"]);
  });
});

describe("crews", () => {
  const crewOf =
    (brain: Brain, deps: CrewDeps = {}) =>
    (crewId: string, store: CrewDeps["store"]) =>
      createCrew(
        { crewId, members: MEMBERS, limits: { maxAttempts: 2 } },
        { store, invokeModel: modelOf(brain), ...deps },
      );

  async function scheduler(cluster: ReturnType<typeof newCluster>) {
    const web = await cluster.node();
    const signals: CrewSignal[] = [];
    await web.followCrew("c", (signal) => signals.push(signal));
    const crew = crewOf(() => "Noted.", { dispatch: web.dispatch })("c", web.store);
    await crew.addTickets([
      { id: "a", title: "First", assignee: "dev" },
      { id: "b", title: "Second", assignee: "dev", dependsOn: ["a"] },
    ]);
    const streaming = () =>
      eventually(() =>
        expect(signals).toContainEqual(
          expect.objectContaining({
            member: "dev",
            ticketId: "a",
            signal: { kind: "text", delta: "…" },
          }),
        ),
      );
    return { crew, signals, streaming };
  }
  const hangs: Brain = () => ({ text: "…", until: never });

  it("run dependent tickets as jobs, and another worker finishes one that was cut short", async () => {
    const cluster = newCluster();
    const leaving = await (await cluster.node()).work({ crew: crewOf(hangs) });
    const { crew, signals, streaming } = await scheduler(cluster);
    const report = crew.run();
    await streaming();
    await leaving.close({ graceMs: 0 });
    await (await cluster.node()).work({ crew: crewOf(() => "By a worker.") });
    await report;

    expect(crew.snapshot().tickets).toMatchObject(
      ["a", "b"].map((id) => ({ id, status: "done", result: "By a worker." })),
    );
    const done = () =>
      signals.flatMap((it) =>
        it.kind === "activity" && it.activity.kind === "done" ? it.activity.ticketId : [],
      );
    await eventually(() => expect(done()).toEqual(["a", "b"]));
    expect(cluster.errors).toEqual([]);
  });

  it("pass an abort on to the worker, and withdraw a job that none has taken", async () => {
    const cluster = newCluster();
    const pool = database.pool();
    const jobs = async () =>
      (await pool.query("SELECT FROM bullmq.job WHERE queue = $1", [`${cluster.schema}.tickets`]))
        .rowCount;
    const { crew, streaming } = await scheduler(cluster);
    const untaken = crew.run();
    await eventually(async () => expect(await jobs()).toBe(1));
    crew.abort();
    expect(await untaken).toMatchObject({ outcome: "aborted" });
    expect(await jobs()).toBe(0);

    await (await cluster.node()).work({ crew: crewOf(hangs) });
    const taken = crew.run();
    await streaming();
    crew.abort();
    expect(await taken).toMatchObject({ outcome: "aborted" });
    expect(await jobs()).toBe(0);
  });

  it("report why no worker could run a ticket", async () => {
    const cluster = newCluster({ maxAttempts: 1 });
    await (await cluster.node()).work({ crew: () => Promise.reject(new Error("No such roster.")) });
    const { crew } = await scheduler(cluster);
    await crew.run();
    expect(crew.snapshot().tickets[0]).toMatchObject({ status: "failed" });
    expect(JSON.stringify(crew.activity())).toContain("No such roster.");
  });
});
