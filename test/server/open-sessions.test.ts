import { setImmediate } from "node:timers/promises";
import type { ResetSignal } from "continuo/conductor";
import type { ServedSession } from "continuo/server";
import type { ViewSignal } from "continuo/view";
import { describe, expect, test, vi } from "vitest";
import {
  errorOf,
  eventsOf,
  fakeTimers,
  flakyStore,
  gate,
  is,
  outline,
  serve,
  stateOf,
} from "./support.js";

type App = ReturnType<typeof serve>;

describe("open sessions", () => {
  const isDisposed = (app: App, index: number) =>
    app.opened[index]?.continueTurn().then(
      () => false,
      () => true,
    );

  test("one is opened once, kept while busy or watched, evicted when idle, and resumed on demand", async () => {
    fakeTimers();
    const reply = gate();
    const app = serve([{ text: "Hi", until: reply.opened }], { limits: { idleMs: 1000 } });
    await Promise.all([app.post("s/submit", { text: "Go" }), app.get("s/state")]);
    await vi.advanceTimersByTimeAsync(5000);
    const watcher = (await app.get("s/signals")).body;
    reply.open();
    await app.idle();
    await vi.advanceTimersByTimeAsync(5000);
    expect([app.opened.length, await isDisposed(app, 0)]).toEqual([1, false]);

    await watcher?.cancel();
    await vi.advanceTimersByTimeAsync(1000);
    expect(await isDisposed(app, 0)).toBe(true);
    expect(outline(await stateOf(app))).toEqual(["user: Go", "assistant: Hi"]);
  });

  test("one is not evicted while it holds what the store would not take", async () => {
    fakeTimers();
    const { store, disk } = flakyStore();
    const app = serve([], { store, limits: { idleMs: 1000 } });
    disk.full = true;
    await app.post("s/submit", { text: "Keep me" });
    await vi.advanceTimersByTimeAsync(5000);
    disk.full = false;
    await vi.advanceTimersByTimeAsync(1000);
    expect(await isDisposed(app, 0)).toBe(true);
    expect(outline(await stateOf(app))).toEqual(["user: Keep me"]);
  });

  test("one that holds what the store would not take does not make room either", async () => {
    const { store, disk } = flakyStore();
    const app = serve([], { store, limits: { sessions: 1 } });
    disk.full = true;
    await app.post("s/submit", { text: "Keep me" });
    await app.idle();
    expect([(await app.get("other/state")).status, await isDisposed(app, 0)]).toEqual([503, false]);
  });

  test("at the limit the longest idle makes room, and if all are in use the answer is 503", async () => {
    const app = serve([], { limits: { sessions: 2 } });
    for (const id of ["a", "b", "a"]) await app.get(`${id}/state`);
    await app.get("c/signals");
    await setImmediate();
    expect([await isDisposed(app, 0), await isDisposed(app, 1)]).toEqual([false, true]);
    await app.get("a/signals");
    expect((await app.get("d/state")).status).toBe(503);
  });
});

test("a stand-in gets a steer as one, even if this node has not yet heard that it is busy", async () => {
  const blank = (await (await serve([]).get("s/state")).json()) as ResetSignal;
  const queued: unknown[] = [];
  const standIn = {
    subscribe(handler: (signal: ViewSignal) => void) {
      handler(blank);
      return () => {};
    },
    enqueue: async (text: string, mode: string) => queued.push([text, mode]),
    dispose() {},
  } as unknown as ServedSession;
  await serve([], { open: () => standIn }).post("s/steer", { text: "Now" });
  expect(queued).toEqual([["Now", "steer"]]);
});

test("a stand-in with async commands and a late reset is served, and its faults lose their cause", async () => {
  const fault = { kind: "model", message: "No.", cause: { apiKey: "sk-secret" } } as const;
  const blank = (await (await serve([]).get("s/state")).json()) as ResetSignal;
  const state = { ...blank.state, fault };
  const retry = { attempt: 1, delayMs: 1, fault };
  let emit = (_signal: ViewSignal) => {};
  const done = async () => {};
  const standIn: ServedSession = {
    ...{
      enqueue: done,
      clearQueue: done,
      abort: done,
      resolveApproval: done,
      continueTurn: done,
      dispose: done,
    },
    subscribe(handler) {
      emit = handler;
      void setImmediate().then(() => emit({ ...blank, state, retry }));
      return () => {};
    },
    async submit() {
      await setImmediate();
      emit({ kind: "retry", ...retry });
      emit({ ...blank, kind: "state", state });
      emit({ kind: "fault", fault });
    },
    fork: () => Promise.reject(Object.assign(new Error("Wait."), { code: "busy" })),
  };
  const app = serve([], { open: () => standIn });
  const events = eventsOf(await app.get("s/signals"));
  const first = await events.until(is("reset"));
  expect((await app.post("s/submit", { text: "Go" })).status).toBe(204);
  const told = JSON.stringify([first, await events.until(is("fault")), await stateOf(app)]);
  expect(told).toContain('"message":"No."');
  expect(told).not.toContain("sk-secret");
  expect(await errorOf(await app.post("s/fork", { entryId: null }))).toEqual({
    status: 409,
    code: "busy",
    message: "Wait.",
  });
});
