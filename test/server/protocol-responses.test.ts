import { HttpAgent } from "@ag-ui/client";
import { EventSchemas } from "@ag-ui/core/schemas";
import { DefaultChatTransport, isToolUIPart } from "ai";
import { createConductor } from "continuo";
import type { InvokeModel } from "continuo/runtime";
import { agUiResponse, aiSdkResponse } from "continuo/server";
import { type Reply, scriptedModel } from "continuo/testing";
import { describe, expect, test, vi } from "vitest";
import { Chat } from "./chat.js";
import { gate } from "./support.js";

describe("a host's own route", () => {
  const WRITE = { name: "write", arguments: { path: "a b", text: 'say "é" \\' } };

  /** Its first reply stops after `head` of the call's arguments, until `rest` opens. */
  function host(head: string, replies: Reply[]) {
    const [rest, model] = [gate(), scriptedModel(replies)];
    const invokeModel: InvokeModel = async function* (...request) {
      for await (const emission of model(...request)) {
        if (emission.type !== "tool_call_delta" || model.requests.length > 1) yield emission;
        else {
          yield { ...emission, delta: head };
          await rest.opened;
        }
      }
    };
    const session = createConductor(
      { modelId: "test/fake" },
      { invokeModel, sleep: async () => {} },
    );
    const route = (respond: typeof agUiResponse) => (_: unknown, init?: RequestInit) =>
      respond(session, JSON.parse(init?.body as string));
    const chat = new Chat({ transport: new DefaultChatTransport({ fetch: route(aiSdkResponse) }) });
    const agent = new HttpAgent({ url: "http://app.test", fetch: route(agUiResponse) });
    const types: string[] = [];
    agent.subscribe({ onEvent: ({ event }) => void types.push(EventSchemas.parse(event).type) });
    agent.addMessage({ id: "m1", role: "user", content: "Hi" });
    return { session, chat, agent, types, rest };
  }
  const CUT: Reply = {
    text: "Half",
    toolCalls: [WRITE],
    error: { message: "Cut", retryable: true },
  };

  test("streams a call's arguments to the AI SDK", async () => {
    const { chat, rest } = host('{"path": "a b", "te', [{ toolCalls: [WRITE] }, "Ok."]);
    const sent = chat.sendMessage({ text: "Hi" });
    await vi.waitFor(
      () =>
        expect(chat.parts.at(-1)).toMatchObject({
          state: "input-streaming",
          input: { path: "a b" },
        }),
      30_000,
    );
    rest.open();
    await sent;
    expect([chat.parts.filter(isToolUIPart), chat.text]).toMatchObject([
      [{ input: WRITE.arguments }],
      "Ok.",
    ]);
  });

  test("leaves the AI SDK no call of a failed attempt still streaming", async () => {
    const { chat, rest } = host('{"pa', [CUT, "Whole"]);
    const sent = chat.sendMessage({ text: "Hi" });
    await vi.waitFor(() => expect(chat.parts.some(isToolUIPart)).toBe(true), 30_000);
    rest.open();
    await sent;
    expect(chat.parts.filter(isToolUIPart)).toMatchObject([
      { state: "output-error", callProviderMetadata: { continuo: { discarded: true } } },
    ]);
  });

  test("does not leave a call marked as discarded when the retry repeats its id", async () => {
    const toolCalls = [{ ...WRITE, id: "same" }];
    const { chat, rest } = host('{"pa', [
      { toolCalls, error: { message: "Cut", retryable: true } },
      { toolCalls },
      "Ok.",
    ]);
    const sent = chat.sendMessage({ text: "Hi" });
    await vi.waitFor(() => expect(chat.parts.some(isToolUIPart)).toBe(true), 30_000);
    rest.open();
    await sent;
    expect(chat.parts.filter(isToolUIPart)).toMatchObject([{ input: WRITE.arguments }]);
    expect(JSON.stringify(chat.parts)).not.toContain("discarded");
  });

  test.each([
    ['{"path": "a b", "text": "say \\"', 0],
    ['{"path": "a b", "text": "say \\"\\u00e9', 1],
  ])(
    "streams the arguments %s to AG-UI, and mends them only if it must",
    async (head, snapshots) => {
      const { agent, types, rest } = host(head, [{ text: "So:", toolCalls: [WRITE] }, "Ok."]);
      const running = agent.runAgent();
      await vi.waitFor(() => expect(types).toContain("TOOL_CALL_ARGS"), 30_000);
      rest.open();
      await running;
      expect(agent.messages[1]).toMatchObject({
        content: "So:",
        toolCalls: [{ function: { arguments: JSON.stringify(WRITE.arguments) } }],
      });
      expect(types.filter((type) => type === "MESSAGES_SNAPSHOT")).toHaveLength(snapshots);
    },
  );

  test("takes a failed attempt's call back from AG-UI", async () => {
    const { agent, types, rest } = host('{"pa', [CUT, "Whole"]);
    const running = agent.runAgent();
    await vi.waitFor(() => expect(types).toContain("TOOL_CALL_ARGS"), 30_000);
    rest.open();
    await running;
    expect(agent.messages.slice(1)).toEqual([
      { id: expect.any(String), role: "assistant", content: "Whole" },
    ]);
  });

  test("refuses a bad body, answers a resume, and leaves no subscription behind", async () => {
    const { session, chat } = host("", ["Fine."]);
    let subscriptions = 0;
    const { subscribe } = session;
    session.subscribe = (handler: (signal: never) => void) => {
      const unsubscribe = subscribe(handler as () => void, { detail: true });
      subscriptions++;
      return () => {
        subscriptions--;
        unsubscribe();
      };
    };
    await chat.sendMessage({ text: "Hi" });
    const answers = [
      await aiSdkResponse(session),
      await aiSdkResponse(session, {}),
      await agUiResponse(session, null),
    ];
    expect([chat.text, ...answers.map(({ status }) => status), subscriptions]).toEqual([
      "Fine.",
      204,
      400,
      400,
      0,
    ]);
  });
});
