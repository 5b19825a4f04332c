import { createConductor } from "continuo";
import { type ConductorDeps, memoryStore } from "continuo/conductor";
import type { AgentMessage } from "continuo/gateway";
import type { AgentLike } from "continuo/runtime";
import { scriptedAgent } from "continuo/testing";
import { describe, expect, it } from "vitest";
import { NO_USAGE } from "../../../src/internal/index.js";
import { calls, reopen, texts } from "../support.js";

const origin = { api: "fake", provider: "test", model: "fake", timestamp: 0 };
const retryable = Object.assign(new Error("Busy."), { retryable: true });

function reply(text: string): AgentMessage {
  const content = [{ type: "text", text } as const];
  return { role: "assistant", content, ...origin, usage: NO_USAGE, stopReason: "stop" };
}

/** The least that a host could write: no events, hooks or `continue`. */
function minimal(
  act: (messages: AgentMessage[], prompts: number) => unknown,
  deps?: ConductorDeps,
) {
  const state = { messages: [] as AgentMessage[], model: undefined, isStreaming: false };
  const prompts: string[] = [];
  const agent: AgentLike = {
    state,
    subscribe: () => () => undefined,
    async prompt(content) {
      state.messages.push({ role: "user", content, timestamp: 0 });
      await act(state.messages, prompts.push(content));
    },
    replaceMessages(messages) {
      state.messages = messages;
    },
    abort() {},
    setModel() {},
    setSystemPrompt() {},
    setTools() {},
  };
  const store = memoryStore();
  const options = { modelId: "anything", sessionId: "one" };
  const session = createConductor(options, { agent, store, sleep: async () => {}, ...deps });
  return { session, agent, store, prompts };
}

describe("a hand-written agent with only the required members", () => {
  it("is stored, and steered between prompts", async () => {
    const { session, store } = minimal((messages, count) => {
      if (count === 1) session.enqueue("Steer", "steer");
      messages.push(reply(`R${count}`));
    });
    await session.submit("Go");
    await session.whenIdle();
    expect(texts((await reopen(store, [])).session.messages())).toEqual([
      "Go",
      "R1",
      "Steer",
      "R2",
    ]);
  });

  it("is condensed when asked", async () => {
    const { session, agent } = minimal((messages) => messages.push(reply("Hi.")), {
      condense: (messages) => messages.slice(-1),
    });
    await session.submit("Go");
    await session.condense();
    expect(texts(agent.state.messages)).toEqual(["Hi."]);
  });

  it("is rolled back and prompted again after a retryable failure", async () => {
    const { session, prompts } = minimal((messages, count) => {
      messages.push(reply(count === 1 ? "Hel" : "Hello"));
      if (count === 1) throw retryable;
    });
    await session.submit("Go");
    expect([prompts, texts(session.messages())]).toEqual([
      ["Go", "Go"],
      ["Go", "Hello"],
    ]);
  });

  it("is not retried once a tool has run", async () => {
    const { session, prompts } = minimal((messages) => {
      const result = { toolCallId: "1", toolName: "act", content: [], isError: false };
      messages.push({ role: "toolResult", ...result, timestamp: 0 });
      throw retryable;
    });
    expect([(await session.submit("Go")).fault?.kind, prompts]).toEqual(["model", ["Go"]]);
  });

  it("cannot be given a policy", () => {
    const { agent } = minimal(() => undefined);
    const create = () => createConductor({ modelId: "x", policy: () => "deny" }, { agent });
    expect(create).toThrow(/setHooks/);
  });
});

it("runs a scripted agent's tool steps", async () => {
  const agent = scriptedAgent([calls("read"), "Done."]);
  const session = createConductor({ modelId: "test/fake" }, { agent });
  await session.submit("Go");
  expect(session.branch().map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "tool",
    "assistant",
  ]);
  expect(session.messages()).toBe(agent.state.messages);
});
