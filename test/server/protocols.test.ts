import { HttpAgent } from "@ag-ui/client";
import { EventSchemas } from "@ag-ui/core/schemas";
import { DefaultChatTransport, isToolUIPart } from "ai";
import type { Reply } from "continuo/testing";
import { viewStore } from "continuo/view";
import { describe, expect, test, vi } from "vitest";
import { Chat } from "./chat.js";
import { deploy, gate, listenTo, NEVER, outline, serve } from "./support.js";

const LOOK: Reply = {
  thinking: "Hm.",
  text: ["Let me ", "look."],
  toolCalls: [{ name: "look", arguments: { at: 1 } }],
};
const PIXEL = "iVBORw0KGgo=";

type App = ReturnType<typeof serve>;
const stored = ({ opened: [session] }: App) =>
  session ? outline(viewStore(session).getSnapshot()) : [];

async function chatWith({ handler }: App) {
  const api = `${(await listenTo(handler)).url}/s/chat`;
  return new Chat({
    transport: new DefaultChatTransport({ api, prepareReconnectToStreamRequest: () => ({ api }) }),
  });
}

describe("the AI SDK's chat client", () => {
  test("gets a turn as one message, with a step for each reply, and may send images", async () => {
    const app = serve([LOOK, "Fine."]);
    const chat = await chatWith(app);
    await chat.sendMessage({
      text: "Hi",
      files: [{ type: "file", mediaType: "image/png", url: `data:image/png;base64,${PIXEL}` }],
    });
    expect([chat.status, chat.messages.length]).toEqual(["ready", 2]);
    expect(chat.parts).toMatchObject([
      { type: "step-start" },
      { type: "reasoning", text: "Hm.", state: "done" },
      { type: "text", text: "Let me look.", state: "done" },
      {
        type: "dynamic-tool",
        toolName: "look",
        input: { at: 1 },
        state: "output-available",
        output: { text: "seen", diff: "+a" },
      },
      { type: "step-start" },
      { type: "text", text: "Fine." },
    ]);
    expect(app.opened[0]?.messages()[0]?.content).toContainEqual({
      type: "image",
      mimeType: "image/png",
      data: PIXEL,
    });
  });

  test.each([
    [true, "output-available", 1],
    [false, "output-denied", 0],
  ])("answers an approval with %s, and the same message goes on", async (approved, state, runs) => {
    const app = serve([{ text: "May I?", toolCalls: [deploy] }, " Ok."]);
    const chat = await chatWith(app);
    await chat.sendMessage({ text: "Ship" });
    const call = chat.parts.find(isToolUIPart);
    expect(call?.state).toBe("approval-requested");
    await chat.addToolApprovalResponse({ id: call?.approval?.id ?? "", approved });
    await chat.sendMessage();
    expect([chat.status, chat.messages.length, chat.text]).toEqual(["ready", 2, "May I? Ok."]);
    expect([
      chat.parts.filter(isToolUIPart).map((part) => part.state),
      app.deployed.length,
    ]).toEqual([[state], runs]);
  });

  test("sees text as it streams, and a failed attempt's marked as discarded", async () => {
    const cut = gate();
    const chat = await chatWith(
      serve([
        { text: "Half", until: cut.opened, error: { message: "Cut", retryable: true } },
        "Whole",
      ]),
    );
    const sent = chat.sendMessage({ text: "Hi" });
    await vi.waitFor(() => expect(chat.text).toBe("Half"), 30_000);
    cut.open();
    await sent;
    expect(chat.parts.filter(({ type }) => type === "text")).toMatchObject([
      { text: "Half", providerMetadata: { continuo: { discarded: true } } },
      { text: "Whole", providerMetadata: undefined },
    ]);
  });

  test("gets a fault as its error, and branches the session when it regenerates or edits", async () => {
    const app = serve(["A", { error: { message: "No key." } }, "B", "C"]);
    const chat = await chatWith(app);
    await chat.sendMessage({ text: "One" });
    await chat.sendMessage({ text: "Two" });
    expect([chat.status, chat.error?.message]).toEqual([
      "error",
      expect.stringContaining("No key."),
    ]);
    await chat.regenerate();
    expect(stored(app)).toEqual(["user: One", "assistant: A", "user: Two", "assistant: B"]);
    await chat.sendMessage({ text: "Deux", messageId: chat.messages[2]?.id });
    expect([chat.text, stored(app)]).toEqual([
      "C",
      ["user: One", "assistant: A", "user: Deux", "assistant: C"],
    ]);
  });

  test("picks a running turn up after a reload", async () => {
    const rest = gate();
    const app = serve([{ text: ["One ", "two"] }], { holds: { two: rest.opened } });
    const [before, after] = [await chatWith(app), await chatWith(app)];
    void before.sendMessage({ text: "Count" });
    await vi.waitFor(() => expect(before.text).toBe("One "), 30_000);
    await before.stop();
    const resumed = after.resumeStream();
    await vi.waitFor(() => expect(after.text).toBe("One "), 30_000);
    rest.open();
    await resumed;
    expect(after.text).toBe("One two");
    expect((await app.get("s/chat")).status).toBe(204);
  });

  test("is shown a waiting approval again after a reload", async () => {
    const app = serve([{ toolCalls: [deploy] }]);
    await (await chatWith(app)).sendMessage({ text: "Ship" });
    await app.idle();
    const reloaded = await chatWith(app);
    await reloaded.resumeStream();
    expect(reloaded.parts.find(isToolUIPart)?.state).toBe("approval-requested");
  });

  test("is told that a restart cut its turn short, and finishes it by repeating its message", async () => {
    const body = { messages: [{ id: "m1", role: "user", parts: [{ type: "text", text: "Hi" }] }] };
    const old = serve([{ until: NEVER }]);
    const cut = (await old.post("s/chat", body)).text();
    await vi.waitFor(() => expect(old.model.requests).toHaveLength(1), 30_000);
    await old.handler.close({ graceMs: 0 });
    expect(await cut).toContain("can be continued");
    const next = serve(["Whole"], { store: old.store });
    expect(await (await next.get("s/chat")).text()).toContain("can be continued");
    expect(await (await next.post("s/chat", body)).text()).toContain('"delta":"Whole"');
  });

  test("steers a turn that is still running, and gets only its own answer", async () => {
    const first = gate();
    const app = serve([{ ...(LOOK as object), until: first.opened }, "Yours."]);
    await app.post("s/submit", { text: "Someone else's" });
    const chat = await chatWith(app);
    const sent = chat.sendMessage({ text: "Mine" });
    await vi.waitFor(() => expect(app.opened[0]?.pendingCount()).toBe(1), 30_000);
    first.open();
    await sent;
    expect(chat.text).toBe("Yours.");
  });

  test("is told again, not answered again, if it repeats a message, and is told if that is impossible", async () => {
    const app = serve(["Once."]);
    const body = { messages: [{ id: "m1", role: "user", parts: [{ type: "text", text: "Hi" }] }] };
    const ask = async () => (await app.post("s/chat", body)).text();
    expect([await ask(), await ask()]).toEqual(
      Array(2).fill(expect.stringContaining('"delta":"Once."')),
    );
    await app.post("s/fork", { entryId: null });
    expect(await ask()).toContain("started no turn");
    expect(app.model.requests).toHaveLength(1);
  });
});

describe("the AG-UI client", () => {
  async function agentFor({ handler }: App) {
    const agent = new HttpAgent({ url: `${(await listenTo(handler)).url}/s/ag-ui` });
    const events: Record<string, unknown>[] = [];
    agent.subscribe({ onEvent: ({ event }) => void events.push(event) });
    agent.addMessage({ id: "m1", role: "user", content: [{ type: "text", text: "Hi" }] });
    async function run(...parameters: Parameters<typeof agent.runAgent>) {
      await agent.runAgent(...parameters);
      for (const event of events) EventSchemas.parse(event);
      return events.at(-1);
    }
    return { agent, run };
  }

  test("gets reasoning, text, calls and results as messages", async () => {
    const { agent, run } = await agentFor(serve([LOOK, "Fine."]));
    expect(await run()).toMatchObject({ type: "RUN_FINISHED", outcome: { type: "success" } });
    expect(agent.messages.slice(1)).toMatchObject([
      { role: "reasoning", content: "Hm." },
      {
        role: "assistant",
        content: "Let me look.",
        toolCalls: [{ id: "call_1", function: { name: "look", arguments: '{"at":1}' } }],
      },
      { role: "tool", toolCallId: "call_1", content: "seen" },
      { role: "assistant", content: "Fine." },
    ]);
  });

  test.each([
    [{ status: "resolved", payload: { approved: true } }, "deploy 1"],
    [{ status: "resolved", payload: { approved: false, reason: "Friday" } }, "Friday"],
    [{ status: "cancelled" }, "denied"],
  ] as const)("gets an approval as an interrupt, and resumes with %j", async (answer, result) => {
    const { agent, run } = await agentFor(serve([{ toolCalls: [deploy] }, "Ok."]));
    expect(await run()).toMatchObject({
      outcome: { type: "interrupt", interrupts: [{ toolCallId: "call_1" }] },
    });
    await run({
      resume: agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, ...answer })),
    });
    expect(agent.messages.slice(2)).toMatchObject([
      { role: "tool", content: expect.stringContaining(result) },
      { content: "Ok." },
    ]);
  });

  test("has a failed attempt taken back, and keeps the rest", async () => {
    const cut = gate();
    const half: Reply = {
      text: "Half",
      until: cut.opened,
      error: { message: "Cut", retryable: true },
    };
    const { agent, run } = await agentFor(serve([LOOK, half, "Whole"]));
    const running = run();
    await vi.waitFor(() => expect(agent.messages.at(-1)?.content).toBe("Half"), 30_000);
    cut.open();
    await running;
    expect(agent.messages.slice(1).map(({ content }) => content)).toEqual([
      "Hm.",
      "Let me look.",
      "seen",
      "Whole",
    ]);
    expect(agent.messages[2]).toMatchObject({ toolCalls: [{ id: "call_1" }] });
  });

  test("is told of a fault as an error, and of a stop as a cancellation", async () => {
    const failing = await agentFor(serve([{ error: { message: "No key.", kind: "auth" } }]));
    expect(await failing.run()).toMatchObject({ type: "RUN_ERROR", code: "auth" });

    const app = serve([{ text: "Long", until: NEVER }]);
    const { agent, run } = await agentFor(app);
    const running = run();
    await vi.waitFor(() => expect(agent.messages).toHaveLength(2), 30_000);
    await app.post("s/abort");
    expect(await running).toMatchObject({ outcome: { type: "cancelled" } });
  });
});
