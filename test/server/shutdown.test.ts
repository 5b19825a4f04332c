import { createConductor, defineTool } from "continuo";
import { memoryStore } from "continuo/conductor";
import { type Reply, scriptedModel } from "continuo/testing";
import { emptyView, reduceView } from "continuo/view";
import { expect, test } from "vitest";
import { eventsOf, gate, is, NEVER, outline, serve } from "./support.js";

const BUILD_TWICE: Reply = {
  toolCalls: [{ name: "build" }, { name: "build", arguments: { again: true } }],
};

/** A server that is closed in the middle of a turn, and the one that takes its place. */
async function deployment(replies: Reply[], building: Promise<void> = Promise.resolve()) {
  const [store, invokeModel, builds] = [memoryStore(), scriptedModel(replies), [] as unknown[]];
  const began = gate();
  const build = defineTool({
    name: "build",
    description: "Builds.",
    parameters: { type: "object" },
    async execute(args, { signal }) {
      began.open();
      if (builds.push(args) === 1)
        await Promise.race([building, new Promise((end) => signal.addEventListener("abort", end))]);
      return "built";
    },
  });
  async function open(sessionId: string) {
    const session = createConductor(
      { modelId: "test/fake", tools: [build] },
      { store, invokeModel },
    );
    await session.resume(sessionId, { create: true });
    return session;
  }
  const old = serve([], { open });
  const events = eventsOf(await old.get("s/signals"));
  await old.post("s/submit", { text: "Go" });

  async function carryOn() {
    const next = serve([], { open });
    const heard = eventsOf(await next.get("s/signals"));
    const [reset] = await heard.until(is("reset"));
    await next.post("s/continue");
    const view = [reset, ...(await heard.until(is("idle")))].reduce(
      (soFar, event) => (event ? reduceView(soFar, event.signal) : soFar),
      emptyView,
    );
    expect(reset?.signal).toMatchObject({ interrupted: true });
    return view;
  }
  return { old, events, began: began.opened, builds, carryOn };
}

test("closing lets a running call finish, and leaves the rest of the turn and the queue to the next server", async () => {
  const built = gate();
  const { old, events, began, builds, carryOn } = await deployment(
    [BUILD_TWICE, "Done.", "Next."],
    built.opened,
  );
  await began;
  await old.post("s/submit", { text: "Then" });
  const closed = old.handler.close();
  expect((await old.get("s/state")).status).toBe(503);
  built.open();
  await closed;
  const heard = (await events.until()).map(({ signal }) => signal).reduce(reduceView, emptyView);
  expect([heard.interrupted, heard.fault?.code, builds.length]).toEqual([true, "interrupted", 1]);

  expect(outline(await carryOn())).toEqual([
    "user: Go",
    "build done",
    "build done",
    "assistant: Done.",
    "user: Then",
    "assistant: Next.",
  ]);
  expect(builds).toEqual([{}, { again: true }]);
});

test("a call that outlasts the grace is not run again, and the turn still goes on", async () => {
  const { old, began, builds, carryOn } = await deployment([BUILD_TWICE, "Done."], NEVER);
  await began;
  await old.handler.close({ graceMs: 0 });
  const view = await carryOn();
  expect(outline(view)).toEqual(["user: Go", "build failed", "build done", "assistant: Done."]);
  expect(view.rows[1]).toMatchObject({ result: expect.stringContaining("unknown") });
  expect(builds).toEqual([{}, { again: true }]);
});

test("a reply that outlasts the grace is asked for again", async () => {
  const { old, events, carryOn } = await deployment([{ text: "Half", until: NEVER }, "Whole"]);
  await events.until(is("text"));
  await old.handler.close({ graceMs: 0 });
  expect(outline(await carryOn())).toEqual(["user: Go", "assistant: Whole"]);
});

test("a last reply that ends within the grace finishes its turn", async () => {
  const rest = gate();
  const { old, events } = await deployment([{ text: "Whole", until: rest.opened }]);
  const before = await events.until(is("text"));
  const closed = old.handler.close();
  await old.get("s/state");
  rest.open();
  await closed;
  const view = [...before, ...(await events.until())]
    .map(({ signal }) => signal)
    .reduce(reduceView, emptyView);
  expect([outline(view), view.interrupted]).toEqual([["user: Go", "assistant: Whole"], false]);
});
