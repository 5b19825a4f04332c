import { setImmediate } from "node:timers/promises";
import { memoryStore, type TranscriptStore } from "continuo/conductor";
import { createSessionHandler } from "continuo/server";
import { describe, expect, test, vi } from "vitest";
import {
  deploy,
  errorOf,
  eventsOf,
  fakeTimers,
  flakyStore,
  gate,
  is,
  NEVER,
  outline,
  serve,
  stateOf,
} from "./support.js";

const BODIES = {
  submit: { text: "Hi" },
  steer: { text: "Hi" },
  abort: {},
  approve: { id: "a", decision: "allow" },
  continue: {},
  fork: { entryId: null },
  chat: { messages: [{ id: "m", role: "user", parts: [{ type: "text", text: "Hi" }] }] },
  "ag-ui": { threadId: "t", runId: "r", messages: [{ id: "m", role: "user", content: "Hi" }] },
};

type App = ReturnType<typeof serve>;
const everyRoute = (app: App, id: string, headers = {}) =>
  Promise.all([
    ...["signals", "state", "chat"].map((action) => app.get(`${id}/${action}`, headers)),
    ...Object.entries(BODIES).map(([action, body]) => app.post(`${id}/${action}`, body, headers)),
  ]);

describe("a client that returns", () => {
  test("gets exactly the events that it missed, while the turn went on without it", async () => {
    const rest = gate();
    const app = serve([{ text: ["One ", "two ", "three"] }], { holds: { "two ": rest.opened } });
    const [stayer, leaver] = [
      eventsOf(await app.get("s/signals")),
      eventsOf(await app.get("s/signals")),
    ];
    await app.post("s/submit", { text: "Count" });
    const before = await leaver.until(is("text"));
    await leaver.leave();
    rest.open();
    const all = await stayer.until(is("idle"));

    const returner = eventsOf(await app.get("s/signals", { "last-event-id": before.at(-1)?.id }));
    const after = await returner.until(is("idle"));
    expect([...before, ...after]).toEqual(all);
    expect(after[0]?.signal).toEqual({ kind: "text", delta: "two " });
  });

  test("too late gets a snapshot with the partial text, and can still stop the turn", async () => {
    const app = serve([{ text: ["One ", "two"], until: NEVER }], { limits: { replayBytes: 1 } });
    const events = eventsOf(await app.get("s/signals"));
    const [first] = await events.until(is("reset"));
    await events.leave();
    await app.post("s/submit", { text: "Count" });
    await vi.waitFor(async () =>
      expect(outline(await stateOf(app))).toContain("assistant: One two"),
    );

    const returner = eventsOf(await app.get("s/signals", { "last-event-id": first?.id }));
    expect(await returner.until(() => true)).toMatchObject([
      { signal: { kind: "reset", busy: true, partial: { text: "One two" } } },
    ]);
    await app.post("s/abort");
    await app.idle();
    expect(await stateOf(app)).toMatchObject({ busy: false, fault: { kind: "aborted" } });
  });

  test("to a restarted server gets a snapshot with the approval, and approving twice runs the call once", async () => {
    const first = serve([{ toolCalls: [deploy] }]);
    const events = eventsOf(await first.get("s/signals"));
    const [{ id } = { id: "" }] = await events.until(is("reset"));
    await first.post("s/submit", { text: "Ship" });
    await events.until(is("idle"));
    await first.handler.close();
    expect(await events.until()).toEqual([]);
    expect((await first.get("s/state")).status).toBe(503);

    // The new server has an event of the same number, which is not the same event.
    const second = serve(["Shipped."], { store: first.store });
    const [reset] = await eventsOf(await second.get("s/signals", { "last-event-id": id })).until(
      () => true,
    );
    const approvals = reset?.signal.kind === "reset" ? reset.signal.approvals : [];
    expect(approvals).toMatchObject([{ name: "deploy", args: deploy.arguments }]);
    const answer = () => second.post("s/approve", { id: approvals[0]?.id, decision: "allow" });
    const answers = [...(await Promise.all([answer(), answer()])), await answer()];
    await second.idle();
    expect(answers.map(({ status }) => status)).toEqual([204, 204, 204]);
    expect(second.deployed).toEqual([deploy.arguments]);
  });

  test("with an id from the future, or nonsense, gets a snapshot", async () => {
    const app = serve([]);
    const [first] = await eventsOf(await app.get("s/signals")).until(is("reset"));
    for (const id of [`${first?.id}0`, "-", "7", "NaN-NaN"]) {
      const events = eventsOf(await app.get("s/signals", { "last-event-id": id }));
      expect(await events.until(() => true)).toEqual([first]);
    }
  });
});

test("a client that stops reading holds up nothing, and is owed a snapshot rather than a backlog", async () => {
  const text = Array.from({ length: 2000 }, () => "x".repeat(100));
  const app = serve([{ text }], { limits: { replayBytes: 10_000 } });
  const slow = (await app.get("s/signals")).body?.getReader();
  await slow?.read();
  await app.post("s/submit", { text: "Go" });
  await app.idle();

  const next = new TextDecoder().decode((await slow?.read())?.value);
  expect(next).toMatch(/^id: \S+\ndata: \{.*"kind":"reset"/);
  expect(next).not.toContain('"kind":"text"');
});

describe("commands", () => {
  test("a submit is answered once it is stored, and one sent again is not run again, even after a restart", async () => {
    const reply = gate();
    const app = serve([{ text: "Gone", until: reply.opened }]);
    const body = { text: "Go", requestId: "r1" };
    expect((await app.post("s/submit", body)).status).toBe(204);
    expect(await app.store.read("s")).toContainEqual(expect.objectContaining({ role: "user" }));
    await Promise.all([app.post("s/submit", body), app.post("s/steer", body)]);
    expect((await stateOf(app)).queue).toEqual([]);
    reply.open();
    await app.idle();

    const restarted = serve([], { store: app.store });
    expect((await restarted.post("s/submit", body)).status).toBe(204);
    await restarted.idle();
    expect([restarted.model.requests, outline(await stateOf(restarted))]).toEqual([
      [],
      ["user: Go", "assistant: Gone"],
    ]);
  });

  test("a submit that is sent again after the store failed it gets its answer", async () => {
    const { store, disk } = flakyStore();
    const app = serve(["Gone"], { store });
    const body = { text: "Go", requestId: "r1" };
    disk.full = true;
    expect((await app.post("s/submit", body)).status).toBe(503);
    await app.idle();
    disk.full = false;
    expect((await app.post("s/submit", body)).status).toBe(204);
    await app.idle();
    expect(outline(await stateOf(app))).toEqual(["user: Go", "assistant: Gone"]);
  });

  test("a submit that is sent again while another server runs it is acknowledged", async () => {
    const first = serve([{ until: NEVER }]);
    const second = serve([], { store: first.store });
    const body = { text: "Go", requestId: "r1" };
    await first.post("s/submit", body);
    expect([(await second.post("s/submit", body)).status, second.model.requests]).toEqual([
      204,
      [],
    ]);
  });

  test("a fork may follow an abort at once", async () => {
    const inner = memoryStore();
    const append: TranscriptStore["append"] = (...write) =>
      setImmediate().then(() => inner.append(...write));
    const app = serve([{ text: "Long", until: NEVER }], { store: { ...inner, append } });
    const events = eventsOf(await app.get("s/signals"));
    await app.post("s/submit", { text: "Go" });
    await events.until(is("text"));
    await app.post("s/abort");
    expect((await app.post("s/fork", { entryId: null })).status).toBe(204);
  });

  test("a submit that the store refuses is not acknowledged, and the store's words stay private", async () => {
    const { store, disk } = flakyStore();
    const app = serve([], { store });
    disk.full = true;
    const response = await app.post("s/submit", { text: "Go" });
    expect(response.status).toBe(503);
    expect(await response.text()).not.toContain("secret");
    expect(String(app.errors[0])).toContain("ENOSPC");
    disk.full = false;
  });

  test("abort can keep the queue, and fork is refused while busy or for an unknown entry", async () => {
    const app = serve([{ until: NEVER }, "Second"]);
    await app.post("s/submit", { text: "One" });
    await app.post("s/submit", { text: "Two" });
    expect(await errorOf(await app.post("s/fork", { entryId: null }))).toMatchObject({
      status: 409,
      code: "busy",
    });
    await app.post("s/abort", { keepQueue: true });
    await app.idle();
    expect(outline(await stateOf(app))).toEqual(["user: One", "user: Two", "assistant: Second"]);
    expect(await errorOf(await app.post("s/fork", { entryId: "x" }))).toMatchObject({
      status: 404,
      code: "unknown_entry",
    });
  });

  test("a session that another server has moved on is caught up before it takes a prompt", async () => {
    const here = serve(["B"]);
    const there = serve(["A"], { store: here.store });
    await here.get("s/state");
    await there.post("s/submit", { text: "One" });
    await there.idle();
    expect((await here.post("s/submit", { text: "Two" })).status).toBe(204);
    await here.idle();
    expect(outline(await stateOf(here))).toEqual([
      "user: One",
      "assistant: A",
      "user: Two",
      "assistant: B",
    ]);
  });

  test("a session that another server is running answers 409", async () => {
    const there = serve([{ until: NEVER }]);
    await there.post("s/submit", { text: "One" });
    const response = await serve([], { store: there.store }).post("s/submit", { text: "Two" });
    expect(await errorOf(response)).toMatchObject({ status: 409, code: "conflict" });
  });
});

describe("access", () => {
  test("one tenant reaches no route of another's session, even while it is open", async () => {
    const app = serve(["Secret"], {
      authorize: ({ headers }, { sessionId }) => sessionId.startsWith(`${headers.get("user")}.`),
    });
    await app.post("ada.1/submit", { text: "Mine" }, { user: "ada" });
    await app.idle();
    const responses = await everyRoute(app, "ada.1", { user: "bob" });
    expect(responses.map(({ status }) => status)).toEqual(Array(11).fill(403));
    expect(outline(await stateOf(app, "ada.1", { user: "ada" }))).toEqual([
      "user: Mine",
      "assistant: Secret",
    ]);
  });

  test("tenants with a store each may use the same session id", async () => {
    const stores = { ada: memoryStore(), bob: memoryStore() };
    const app: App = serve(["Secret"], {
      authorize: ({ headers }) => ({ tenant: headers.get("user") ?? "" }),
      open: (sessionId, { tenant }) => app.open(sessionId, stores[tenant as "ada" | "bob"]),
    });
    await app.post("s/submit", { text: "Mine" }, { user: "ada" });
    await app.idle();
    expect((await stateOf(app, "s", { user: "bob" })).rows).toEqual([]);
    expect((await stateOf(app, "s", { user: "ada" })).rows).toHaveLength(2);
    expect((await app.get("s/state")).status).toBe(403);
  });

  test.each([undefined, null, "yes", 1, {}, { tenant: undefined }])(
    "an authorize that returns %j opens nothing",
    async (verdict) => {
      const app = serve([], { authorize: () => verdict as never });
      expect((await app.get("s/state")).status).toBe(403);
      expect(app.opened).toEqual([]);
    },
  );

  test("authorize may answer for itself, and what it or open throws stays private", async () => {
    const signIn = serve([], { authorize: () => Response.redirect("http://app.test/login", 302) });
    expect((await signIn.get("s/state")).headers.get("location")).toBe("http://app.test/login");
    const fail = () => Promise.reject(new Error("password=hunter2"));
    for (const app of [serve([], { authorize: fail }), serve([], { open: fail })]) {
      const response = await app.get("s/state");
      expect([response.status, (await response.text()).includes("hunter2")]).toEqual([500, false]);
      expect(app.errors).toEqual([new Error("password=hunter2")]);
    }
  });

  test("a stream ends in time, so that its client must be authorized again", async () => {
    fakeTimers();
    const events = eventsOf(await serve([]).get("s/signals"));
    await events.until(is("reset"));
    await vi.advanceTimersByTimeAsync(15 * 60_000);
    expect(await events.until()).toEqual([]);
  });

  test.each([
    [{ origin: "https://other.test" }, 403],
    [{ origin: "http://app.test:81" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: "http://blog.app.test", "sec-fetch-site": "same-site" }, 403],
    [{ "sec-fetch-site": "cross-site" }, 403],
    [{ "content-type": "text/plain; application/json" }, 415],
    [{ origin: "https://app.test" }, 204],
    [{ origin: "https://public.test", "sec-fetch-site": "same-origin" }, 204],
    [{ "content-type": "Application/JSON; charset=utf-8" }, 204],
  ])("a post with %j gets %i", async (headers, status) => {
    const response = await serve([]).post("s/abort", {}, headers);
    expect([response.status, response.headers.get("access-control-allow-origin")]).toEqual([
      status,
      null,
    ]);
  });

  test("a listed origin gets its preflight and CORS headers", async () => {
    const origin = "https://ui.test";
    const app = serve([], { allowedOrigins: [origin] });
    const headers = {
      origin,
      "sec-fetch-site": "cross-site",
      "access-control-request-headers": "last-event-id",
    };
    const preflight = await app.fetch("http://app.test/s/signals", { method: "OPTIONS", headers });
    expect(preflight.headers.get("access-control-allow-headers")).toBe("last-event-id");
    for (const response of [preflight, await app.post("s/submit", {}, headers)]) {
      expect(response.headers.get("access-control-allow-origin")).toBe(origin);
    }
  });
});

describe("bad input", () => {
  test.each([
    ["submit", "{", "not valid JSON"],
    ["submit", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, "body: "],
    ["submit", { text: 1 }, "body.text"],
    ["submit", { text: "a", requestID: "r" }, "requestID"],
    [
      "submit",
      { text: "a", images: [{ type: "image", data: "<svg>", mimeType: "image/png" }] },
      "body.images.0.data",
    ],
    ["approve", { id: "a", decision: "yes" }, 'expected "allow"'],
    ["fork", {}, "body.entryId"],
    ["chat", { messages: [] }, "body.messages"],
    ["ag-ui", { threadId: "t", runId: "r", messages: [] }, "last message"],
  ])("to %s is named, and opens no session (%#)", async (action, body, cause) => {
    const app = serve([]);
    expect(await errorOf(await app.post(`s/${action}`, body))).toMatchObject({
      status: 400,
      message: expect.stringContaining(cause),
    });
    expect(app.opened).toEqual([]);
  });

  test("a body with a byte-order mark, or with a large image, is taken", async () => {
    const app = serve(["Ok"]);
    const images = [{ type: "image", data: "A".repeat(12_000_000), mimeType: "image/png" }];
    expect(
      (await app.post("s/submit", `\uFEFF${JSON.stringify({ text: "See", images })}`)).status,
    ).toBe(204);
  });

  test("an endless body is cut off at the limit", async () => {
    const body = new ReadableStream({ pull: (out) => out.enqueue(new Uint8Array(100)) });
    const init = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
      duplex: "half",
    } as const;
    const response = await serve([], { limits: { bodyBytes: 1000 } }).fetch(
      "http://app.test/s/submit",
      init,
    );
    expect(await errorOf(response)).toMatchObject({
      status: 413,
      message: expect.stringContaining("1000"),
    });
  });

  test("unknown paths, ids, sessions and methods are told apart", async () => {
    const app = serve([], { open: () => undefined });
    for (const path of [
      "s/constructor",
      "..%2Fs/state",
      ".hidden/state",
      `${"s".repeat(129)}/state`,
    ]) {
      expect(await errorOf(await app.get(path))).toMatchObject({ status: 404, code: "not_found" });
    }
    expect(await errorOf(await app.get("s/state"))).toMatchObject({
      status: 404,
      code: "unknown_session",
    });
    const response = await app.get("s/abort");
    expect([response.status, response.headers.get("allow")]).toEqual([405, "POST"]);
  });

  test.each([
    [{ authorize: undefined }, '"authorize"'],
    [{ allowedOrigins: ["*"] }, "not an origin"],
    [{ allowedOrigins: ["https://ui.test/"] }, "not an origin"],
    [{ limits: { idleMs: Number.POSITIVE_INFINITY } }, "limits.idleMs"],
    [{ limits: { idle: 1 } }, "idleMs"],
  ])("the options %j are refused", (options, cause) => {
    expect(() =>
      createSessionHandler({
        authorize: () => true,
        open: () => undefined,
        ...(options as object),
      }),
    ).toThrow(cause);
  });
});
