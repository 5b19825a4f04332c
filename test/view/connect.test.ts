import { setImmediate } from "node:timers/promises";
import { memoryStore } from "continuo/conductor";
import { type ConnectOptions, connect, SessionRequestError } from "continuo/view";
import { expect, onTestFinished, test, vi } from "vitest";
import { deploy, gate, listenTo, NEVER, outline, seen, serve } from "../server/support.js";

const URL = "http://app.test/api/s";
const sleep = () => setImmediate();
const client = (fetch: ConnectOptions["fetch"], options: ConnectOptions = {}) =>
  connect(URL, { fetch, sleep, ...options });

test("a cut connection loses and doubles nothing, and asks only for what it missed", async () => {
  const rest = gate();
  const app = serve([{ text: ["Héllo ", "wörld 🌍"] }], { holds: { "wörld 🌍": rest.opened } });
  const lastIds: unknown[] = [];
  const { server, url } = await listenTo((request) => {
    if (request.method === "GET") lastIds.push(request.headers.get("last-event-id"));
    return app.handler(request);
  });
  const session = connect(`${url}/api/s/?from=test`, { sleep });
  await seen(session, ({ connection }) => connection === "open");
  await session.submit("Hi");
  await seen(session, ({ live }) => live.length > 0);

  const noticed = seen(session, ({ connection }) => connection === "connecting");
  server.closeAllConnections();
  rest.open();
  await noticed;
  expect(outline(await seen(session, ({ busy }) => !busy))).toEqual([
    "user: Hi",
    "assistant: Héllo wörld 🌍",
  ]);
  expect(lastIds).toEqual([null, expect.stringMatching(/-\d+$/)]);
});

test("events survive being split at every byte", async () => {
  const app = serve([{ text: ["🌍\r\n", "data: \u2028é"] }]);
  const session = client(async (url, init) => {
    const response = await app.fetch(url, init);
    const bytes = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, out) => chunk.forEach((byte) => void out.enqueue(Uint8Array.of(byte))),
    });
    return new Response(response.body?.pipeThrough(bytes), response);
  });
  await seen(session, ({ ready }) => ready);
  await session.submit("Hi");
  expect(outline(await seen(session, ({ rows }) => rows.length === 2))[1]).toBe(
    "assistant: 🌍\r\ndata: \u2028é",
  );
});

test("a submit whose answer is lost is sent again, runs once, and is not overtaken", async () => {
  const app = serve(["A", "B"]);
  let posts = 0;
  const session = client(async (url, init) => {
    if (++posts === 1) return new Response("Bad gateway", { status: 502 });
    const response = await app.fetch(url, init);
    if (posts === 2) throw new TypeError("fetch failed");
    return response;
  });
  await Promise.all([session.submit("One"), session.submit("Two")]);
  await app.idle();
  expect(posts).toBe(4);
  expect(outline(await seen(session, ({ ready }) => ready))).toEqual([
    "user: One",
    "assistant: A",
    "user: Two",
    "assistant: B",
  ]);
});

test("a refusal is not sent again, and names its cause", async () => {
  const fetch = vi.fn(serve([]).fetch);
  const error = await client(fetch)
    .submit("  ")
    .catch((it) => it);
  expect(error).toBeInstanceOf(SessionRequestError);
  expect(error).toMatchObject({
    status: 400,
    code: "invalid_input",
    message: "body.text: must not be blank",
  });
  expect(fetch).toHaveBeenCalledOnce();
});

test("a turn that a crash cut short is continued from the client", async () => {
  const store = memoryStore();
  const first = serve([{ text: "Half", until: NEVER }], { store });
  await first.post("s/submit", { text: "Go" });
  const survivor = memoryStore();
  await survivor.append("s", (await store.read("s")) ?? [], 0);

  const session = client(serve(["Whole"], { store: survivor }).fetch);
  expect(await seen(session, ({ ready }) => ready)).toMatchObject({
    interrupted: true,
    busy: false,
  });
  await session.continueTurn();
  const view = await seen(session, ({ rows, busy }) => rows.length === 2 && !busy);
  expect([view.interrupted, ...outline(view)]).toEqual([false, "user: Go", "assistant: Whole"]);
});

test("steer, deny, fork and abort reach the session", async () => {
  const app = serve([{ toolCalls: [deploy] }, "Fine.", { text: "Long", until: NEVER }]);
  const session = client(app.fetch);
  await session.steer("Ship");
  const { approvals } = await seen(session, (view) => view.approvals.length > 0);
  await session.resolveApproval(approvals[0]?.id ?? "", { deny: "It is Friday" });
  const { rows } = await seen(session, (view) => view.rows.length === 3 && !view.busy);
  expect(rows[1]).toMatchObject({ status: "failed", result: expect.stringContaining("Friday") });

  await session.fork(null);
  await session.submit("Again");
  await session.steer("Faster");
  await seen(session, ({ queue, live }) => queue[0]?.mode === "steer" && live.length > 0);
  await session.abort();
  const stopped = await seen(session, ({ busy }) => !busy);
  expect([stopped.queue, outline(stopped)]).toEqual([
    [],
    ["user: Again", "assistant: Long", "fault: aborted"],
  ]);
});

test("a client that is refused waits for reconnect(), and then sends fresh headers", async () => {
  const authorize = vi.fn(({ headers }: Request) => headers.get("authorization") === "new");
  let token = "old";
  const session = client(serve([], { authorize }).fetch, {
    headers: async () => ({ authorization: token }),
  });
  const refused = await seen(session, ({ connection }) => connection === "refused");
  expect(refused.connectionError).toMatchObject({ status: 403 });
  token = "new";
  session.reconnect();
  expect(await seen(session, ({ ready }) => ready)).toMatchObject({
    connection: "open",
    connectionError: undefined,
  });
  expect(authorize).toHaveBeenCalledTimes(2);
});

test("a URL that serves a page instead says so", async () => {
  const session = client(async () => new Response("<!doctype html>"));
  const { connectionError } = await seen(session, ({ connection }) => connection === "refused");
  expect(connectionError?.message).toContain("does not lead to a session handler");
});

test("it is connected only while it has subscribers", async () => {
  const fetch = vi.fn(serve([]).fetch);
  const session = client(fetch);
  expect(fetch).not.toHaveBeenCalled();
  const leave = [session.subscribe(() => {}), session.subscribe(() => {})];
  await vi.waitFor(() => expect(session.getSnapshot().ready).toBe(true));
  const signal = fetch.mock.calls[0]?.[1]?.signal;
  leave[0]?.();
  expect(signal?.aborted).toBe(false);
  leave[1]?.();
  expect([signal?.aborted, fetch.mock.calls.length]).toEqual([true, 1]);
});

test("heartbeats keep a quiet connection, and a silent one is replaced", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "setInterval", "clearTimeout", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const app = serve([]);
  let silent = false;
  const fetch = vi.fn(async (url: string, init: RequestInit) => {
    const response = await app.fetch(url, init);
    const line = new TransformStream({
      transform: (chunk, out) => (silent ? undefined : out.enqueue(chunk)),
    });
    return new Response(response.body?.pipeThrough(line), response);
  });
  const session = client(fetch);
  await seen(session, ({ ready }) => ready);
  await vi.advanceTimersByTimeAsync(120_000);
  expect(fetch).toHaveBeenCalledOnce();

  silent = true;
  const noticed = seen(session, ({ connectionError }) => connectionError);
  await vi.advanceTimersByTimeAsync(46_000);
  expect((await noticed).connectionError?.message).toBe("The server has gone silent.");
  await vi.waitFor(() => expect(fetch).toHaveBeenCalledTimes(2));
});

test("a post that is never answered is given up and sent again", async () => {
  const patience = new AbortController();
  const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValueOnce(patience.signal);
  onTestFinished(() => timeout.mockRestore());
  const app = serve(["Ok."]);
  let posts = 0;
  const session = connect("http://app.test/s", {
    sleep: async () => {},
    fetch(url, init) {
      if (posts++ > 0) return app.fetch(url, init);
      queueMicrotask(() => patience.abort());
      return new Promise((_, reject) => init.signal?.addEventListener("abort", reject));
    },
  });
  await session.submit("Go");
  await app.idle();
  expect([posts, app.model.requests.length]).toEqual([2, 1]);
});
