import { type ClusterOptions, connectCluster } from "continuo/workers";
import { describe, expect, it } from "vitest";
import { eventually, gate, usePostgres } from "../postgres/support.js";
import { clusterOn } from "./nodes.js";
import {
  act,
  actOnce,
  asking,
  type Brain,
  callAct,
  echo,
  hangsOn,
  recorded,
  sessionsOf,
  shown,
  storedTexts,
} from "./support.js";

const database = usePostgres();
const newCluster = (options?: Partial<ClusterOptions>) => clusterOn(database.server(), options);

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

  it("fork after the turn that got in first, and before later input", async () => {
    const { node, worker, errors } = newCluster();
    const web = await node();
    const session = await web.open("s");
    await Promise.all([session.submit("a"), session.fork(null), session.submit("b")]);
    await worker(sessionsOf(echo));
    await session.whenIdle();
    expect(await storedTexts(web.store, "s")).toEqual(["b", "re: b"]);
    expect(errors).toEqual([]);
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
