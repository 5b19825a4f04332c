import { setTimeout as sleep } from "node:timers/promises";
import { DefaultChatTransport, validateUIMessages } from "ai";
import { createConductor, defineTool } from "continuo";
import { createSessionHandler } from "continuo/server";
import { type Reply, scriptedModel } from "continuo/testing";
import { settleMessages } from "continuo/view";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { approveIn, callsIn, chatOn, statesIn, unreliable } from "./clients.js";
import { deploy, gate, NEVER, serve } from "./support.js";

const ASK: Reply = { text: "May I?", toolCalls: [deploy] };
const LOOK: Reply = { thinking: "Hm.", text: " Look.", toolCalls: [{ name: "look" }] };
const image = (data: string) =>
  ({ type: "file", mediaType: "image/png", url: `data:image/png;base64,${data}` }) as const;

async function parked(...later: Reply[]) {
  const app = serve([ASK, ...later]);
  const network = unreliable(app.fetch);
  const chat = chatOn(network);
  await chat.sendMessage({ text: "Ship" });
  await app.idle();
  return { app, network, chat };
}

/** The chat shows an approval, and the turn cannot park until `slow` opens. */
async function askedBesideSlowCall() {
  const slow = gate();
  const tool = (name: string, wait?: Promise<void>) =>
    defineTool({
      ...{ name, description: name, parameters: { type: "object" }, readOnly: true },
      execute: async () => (await wait) ?? name,
    });
  const session = createConductor(
    {
      modelId: "test/fake",
      tools: [tool("slow", slow.opened), tool("asks")],
      policy: ({ name }) => (name === "asks" ? "ask" : "allow"),
    },
    {
      invokeModel: scriptedModel([{ toolCalls: [{ name: "slow" }, { name: "asks" }] }, "Ok."]),
      approve: "manual",
    },
  );
  const handler = createSessionHandler({ authorize: () => true, open: () => session });
  onTestFinished(() => handler.close());
  const chat = chatOn({ fetch: (url, init) => handler(new Request(url, init)) });
  await chat.sendMessage({ text: "Go" });
  return { slow, session, chat };
}

describe("what a chat posts", () => {
  test("may be only an image", async () => {
    const app = serve(["A dot."]);
    const chat = chatOn(app);
    await chat.sendMessage({ files: [image("AAAA")] });
    expect([chat.text, app.opened[0]?.messages()[0]?.content]).toEqual([
      "A dot.",
      [{ type: "image", mimeType: "image/png", data: "AAAA" }],
    ]);
  });

  test("may outgrow the limit of a body, and goes on after a message that was refused", async () => {
    const app = serve(["1", "2", "3", ASK, " Ok."], { limits: { bodyBytes: 10_000 } });
    const chat = chatOn(app);
    for (const text of "abc") await chat.sendMessage({ text, files: [image("A".repeat(6000))] });
    await chat.sendMessage({ files: [image("A".repeat(12_000))] });
    expect(chat.error?.message).toContain("too_large");
    await chat.sendMessage({ files: [{ ...image(""), url: "https://example.com/a.png" }] });
    expect(chat.error?.message).toContain("must be an image");
    await chat.sendMessage({ text: "Ship", files: [image("A".repeat(9600))] });
    await approveIn(chat);
    await chat.sendMessage();
    expect([chat.error, chat.text, app.deployed.length]).toEqual([undefined, "May I? Ok.", 1]);
  });

  test("may have anything among its earlier messages, and no id on its last", async () => {
    const app = serve(["One.", "Two."]);
    const last = { id: "", role: "user", parts: [{ type: "text", text: "Hi" }] };
    const odd = [{ id: "", role: "assistant", parts: [7] }, { id: "x".repeat(999) }, null];
    for (const answer of ["One.", "Two."])
      expect(await (await app.post("s/chat", { messages: [...odd, last] })).text()).toContain(
        answer,
      );
  });

  test("may be trimmed to the latest messages", async () => {
    const app = serve(["Hi.", ASK, " Ok."]);
    const transport = new DefaultChatTransport({
      api: "http://app.test/s/chat",
      fetch: app.fetch,
      prepareSendMessagesRequest: ({ messages }) => ({ body: { messages: messages.slice(-1) } }),
    });
    const chat = chatOn(app, { transport });
    for (const text of ["Hi", "Ship"]) await chat.sendMessage({ text });
    await approveIn(chat);
    await chat.sendMessage();
    expect([chat.text, statesIn(chat)]).toEqual(["May I? Ok.", ["output-available"]]);
  });
});

describe("a request that is sent again", () => {
  test("completes the message, wherever the response to an approval was cut", async () => {
    for (let events = 0, lost = true; lost; events++) {
      const { app, network, chat } = await parked(LOOK, { thinking: "So.", text: [" Do", "ne."] });
      await approveIn(chat);
      network.cutAfter(events);
      await chat.sendMessage();
      await chat.sendMessage();
      expect([chat.error, chat.messages.length, chat.text]).toEqual([
        undefined,
        2,
        "May I? Look. Done.",
      ]);
      expect([statesIn(chat), app.deployed.length]).toEqual([Array(2).fill("output-available"), 1]);
      expect(chat.parts.filter(({ type }) => type === "step-start")).toHaveLength(3);
      ({ lost } = network);
    }
  });

  test("shows a denial as one", async () => {
    const { network, chat } = await parked(" Ok.");
    await approveIn(chat, false);
    network.cutAfter(0);
    await chat.sendMessage();
    await chat.sendMessage();
    expect([chat.text, statesIn(chat)]).toEqual(["May I? Ok.", ["output-denied"]]);
  });

  test("does not show a call as denied if another page had allowed it", async () => {
    const { app, chat } = await parked(" Ok.");
    await app.post("s/approve", { id: callsIn(chat)[0]?.approval?.id, decision: "allow" });
    await approveIn(chat, false);
    await chat.sendMessage();
    expect([chat.text, statesIn(chat)]).toEqual(["May I? Ok.", ["output-available"]]);
  });

  test("is not taken for an edit, which would run the turn twice", async () => {
    const app = serve([LOOK, " Done.", "Edited."]);
    const network = unreliable(app.fetch);
    const chat = chatOn(network);
    for (const messageId of [undefined, 0]) {
      network.cutAfter(0);
      await chat.sendMessage({ text: `Hi ${messageId}`, messageId: chat.messages[0]?.id });
      await chat.sendMessage();
      expect(chat.text).toBe(messageId === undefined ? " Look. Done." : "Edited.");
    }
    expect(app.model.requests).toHaveLength(3);
  });

  test.each([false, true])(
    "retries a failed turn from where it stopped (reopened: %s)",
    async (reopens) => {
      const { app, chat } = await parked({ error: { message: "Down." } }, " Done.");
      await approveIn(chat);
      await chat.sendMessage();
      expect(chat.error?.message).toContain("Down.");
      const next = reopens ? serve([" Done."], { store: app.store }) : app;
      const again = chatOn(next, { messages: chat.messages });
      await again.sendMessage();
      expect([again.text, app.deployed.length]).toEqual(["May I? Done.", 1]);
    },
  );

  test("finishes a turn that a restart cut short after its approval", async () => {
    const { app, chat } = await parked({ until: NEVER });
    await approveIn(chat);
    const saved = structuredClone(chat.messages);
    void chat.sendMessage();
    await vi.waitFor(() => expect(app.model.requests).toHaveLength(2), 30_000);
    await app.handler.close({ graceMs: 0 });
    const next = serve([" Done."], { store: app.store });
    const again = chatOn(next, { messages: saved });
    await again.sendMessage();
    expect([again.text, statesIn(again), next.deployed]).toEqual([
      "May I? Done.",
      ["output-available"],
      [],
    ]);
  });
});

describe("an approval", () => {
  test("is shown once after a reload with saved messages, and can be given", async () => {
    const { app, chat: before } = await parked(" Ok.");
    const chat = chatOn(app, { messages: before.messages });
    await chat.resumeStream();
    expect([chat.messages.length, statesIn(chat)]).toEqual([2, ["approval-requested"]]);
    await approveIn(chat);
    await chat.sendMessage();
    expect(chat.text).toBe("May I? Ok.");
  });

  test("does not hide the result of a call that ended meanwhile", async () => {
    const { slow, session, chat } = await askedBesideSlowCall();
    slow.open();
    await session.whenIdle();
    await approveIn(chat);
    await chat.sendMessage();
    expect(callsIn(chat)).toMatchObject([
      { output: { text: "slow" } },
      { output: { text: "asks" } },
    ]);
  });

  test("is denied by a new message, whose reply says so", async () => {
    const { app, chat } = await parked("As you wish.");
    await chat.sendMessage({ text: "No, wait" });
    expect([chat.text, app.deployed]).toEqual(["As you wish.", []]);
    const denial = { state: "output-error", errorText: expect.stringContaining("denied") };
    expect(callsIn(chat).at(-1)).toMatchObject({ ...denial, input: deploy.arguments });

    const messages = await validateUIMessages({ messages: settleMessages(chat.messages) });
    expect(messages.map((it) => callsIn({ messages: [it] }))).toMatchObject([[], [denial], [], []]);
  });

  test("is denied by a new message that comes before its turn has parked", async () => {
    const { slow, session, chat } = await askedBesideSlowCall();
    const sent = chat.sendMessage({ text: "No, wait" });
    // Time for the request to arrive first. The result must be the same if it does not.
    await sleep(50);
    slow.open();
    await sent;
    expect([chat.text, session.pendingApprovals()]).toEqual(["Ok.", []]);
    expect(statesIn({ messages: settleMessages(chat.messages) })).toEqual([
      "output-available",
      "output-error",
    ]);
  });

  test("that is given after a new message denied it shows the denial", async () => {
    const { app, chat } = await parked("As you wish.");
    await chat.sendMessage({ text: "No, wait" });
    await approveIn(chat);
    await chat.sendMessage();
    expect([chat.error, chat.text, app.deployed]).toEqual([undefined, "As you wish.", []]);
    expect(statesIn(chat)).toEqual(["output-error", "output-error"]);
  });

  test("counts beside a new message, which waits for the reply's other approvals", async () => {
    const app = serve([{ toolCalls: [deploy, deploy] }, "Told them."]);
    const chat = chatOn(app);
    await chat.sendMessage({ text: "Ship" });
    await approveIn(chat);
    await chat.sendMessage({ text: "Then tell the team" });
    await approveIn(chat);
    await chat.sendMessage();
    expect([chat.error, chat.text, app.deployed.length]).toEqual([undefined, "Told them.", 2]);
    expect(statesIn({ messages: settleMessages(chat.messages) })).toEqual(
      Array(2).fill("output-available"),
    );
  });
});

describe("the end of a turn", () => {
  test.each<[Reply[], string]>([
    [[{ text: "First,", stopReason: "length" }], "length"],
    [[{ text: "", stopReason: "length" }], "length"],
    [[{ toolCalls: [{ name: "look" }], stopReason: "length" }, "Whole."], "stop"],
  ])("after %j is %s", async (replies, finishReason) => {
    const onFinish = vi.fn();
    await chatOn(serve(replies), { onFinish }).sendMessage({ text: "Hi" });
    expect(onFinish.mock.calls).toMatchObject([[{ finishReason, isError: false }]]);
  });

  test("is its fault, even if a queued turn follows at once", async () => {
    const failing = gate();
    const app = serve([{ until: failing.opened, error: { message: "Down." } }, "Next."]);
    const chat = chatOn(app);
    const sent = chat.sendMessage({ text: "Hi" });
    await vi.waitFor(() => expect(app.model.requests).toHaveLength(1), 30_000);
    await app.post("s/submit", { text: "Another" });
    failing.open();
    await sent;
    expect(chat.error?.message).toContain("Down.");
  });

  test("leaves nothing of a failed attempt, once the messages are settled", async () => {
    const cut = gate();
    const half = { text: "Half", toolCalls: [deploy], until: cut.opened };
    const chat = chatOn(serve([{ ...half, error: { message: "Cut", retryable: true } }, "Whole"]));
    const sent = chat.sendMessage({ text: "Hi" });
    await vi.waitFor(() => expect(chat.text).toBe("Half"), 30_000);
    cut.open();
    await sent;
    chat.messages = settleMessages(chat.messages);
    expect([chat.text, callsIn(chat)]).toEqual(["Whole", []]);
  });
});

test("a chat is told why a tool asks, once, and can still answer", async () => {
  const app = serve([{ toolCalls: [{ name: "deploy", arguments: { to: "live" } }] }, "Ok."]);
  const chat = chatOn(app);
  await chat.sendMessage({ text: "Ship" });
  await chat.sendMessage();
  const parts = chat.messages.flatMap(({ parts }) => parts);
  expect(parts.filter(({ type }) => type === "data-approval")).toEqual([
    { type: "data-approval", id: callsIn(chat)[0]?.approval?.id, data: { reason: "It is live." } },
  ]);
  await approveIn(chat);
  await chat.sendMessage();
  expect([chat.error, chat.text, statesIn(chat)]).toEqual([undefined, "Ok.", ["output-available"]]);
});
