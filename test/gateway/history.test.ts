import {
  type AgentMessage,
  type AssistantMessage,
  type Conversation,
  complete,
  type ImageBlock,
  resolveModel,
  THINKING_LEVELS,
} from "continuo/gateway";
import { mockProvider, type Reply } from "continuo/testing";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toolCallsOf, userMessage } from "../../src/internal/index.js";
import { validateRequest } from "../../src/testing/mock-provider/validate.js";
import { APIS, HI, type Json, replyFrom, requestFor, resultOf, speaking, user } from "./wire.js";

/** Every dialect, and each model or provider within it that has rules of its own. */
const MODELS = [
  "anthropic/claude-opus-5-5",
  "anthropic/claude-haiku-4-5",
  "openai/gpt-5.5",
  "openai/gpt-4o",
  "google/gemini-3.8-flash",
  "google/gemini-2.5-flash",
  "bedrock/global.anthropic.claude-sonnet-5-5",
  "bedrock/openai.gpt-oss-120b",
  "openrouter/anthropic/claude-sonnet-5.5",
  "deepseek/deepseek-v4-pro",
  "mistral/mistral-large-4",
];
const TOOLS = [
  { name: "read", description: "Reads.", parameters: { type: "object" } },
  {
    name: "1 odd.näme",
    description: "",
    parameters: { anyOf: [{ properties: { a: { const: 1 } } }] },
  },
];
const PNG: ImageBlock = { type: "image", data: "aW1hZ2U=", mimeType: "image/png" };
const call = (id: string) => ({ type: "toolCall", id, name: "read", arguments: {} }) as const;
const FOREIGN = { api: "other", provider: "other", model: "other" };

/** Options that send every known provider to one address, under its own rules. */
function redirected(baseUrl: string) {
  const providers = Object.fromEntries(
    MODELS.map((id) => [id.split("/")[0], { baseUrl, apiKey: "test-key" }]),
  );
  return { providers, env: {} };
}

function frozen<T>(value: T): T {
  if (typeof value === "object" && value)
    for (const child of Object.values(Object.freeze(value))) frozen(child);
  return value;
}

describe("any history", () => {
  const text = fc.oneof(
    fc.constantFrom("", " \n", "\u0085", "a\ud83d", "\udc00\\ud800", "😀"),
    fc.string(),
  );
  const id = fc.constantFrom(
    "call_0",
    "abcDEF123",
    "",
    "functions.read:0",
    "a|b",
    "x".repeat(50),
    "y".repeat(99),
  );
  const name = fc.constantFrom(...TOOLS.map((tool) => tool.name), "gone");
  const image = fc.constantFrom(
    PNG,
    { ...PNG, mimeType: "image/gif" },
    { ...PNG, mimeType: "text/html" },
    { ...PNG, data: "" },
  );
  const content = fc.array(
    fc.oneof(
      text.map((words) => ({ type: "text", text: words }) as const),
      image,
    ),
    { maxLength: 3 },
  );
  const args = fc.dictionary(text, text, { maxKeys: 2, noNullPrototype: true });
  const planned: fc.Arbitrary<Reply> = fc.oneof(
    {
      weight: 6,
      arbitrary: fc.record(
        {
          text,
          thinking: text,
          toolCalls: fc.array(fc.record({ id, name, arguments: args }), { maxLength: 3 }),
        },
        { requiredKeys: [] },
      ),
    },
    fc.constant({
      thinking: "Hm",
      text: "Cut",
      toolCalls: [{ name: "read" }],
      error: { message: "No" },
    }),
    fc.constant({ thinking: "Hm", toolCalls: [{ name: "read" }], stopReason: "length" as const }),
  );
  const step = fc.record({
    reply: planned,
    // Mostly the model stays, so that signed reasoning gets the chance to go back.
    switchTo: fc.option(fc.constantFrom(...MODELS), { freq: 2 }),
    thinking: fc.constantFrom(...THINKING_LEVELS),
    results: fc.array(fc.record({ answers: fc.nat(3), content, isError: fc.boolean() }), {
      maxLength: 4,
    }),
    said: fc.array(fc.oneof(text, content), { maxLength: 2 }),
    edit: fc.constantFrom("none", "none", "none", "none", "remove", "system", "no tools"),
    at: fc.nat(),
  });
  type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;

  function advance(
    conversation: Conversation,
    reply: AssistantMessage,
    { results, said, edit, at }: Step,
  ): Conversation {
    const messages: AgentMessage[] = [
      ...conversation.messages,
      reply,
      ...results.map(({ answers, ...rest }) => ({
        ...resultOf(toolCallsOf(reply)[answers]?.id ?? "orphan", ""),
        ...rest,
      })),
      ...said.map((words) => ({ ...user(""), content: words })),
    ];
    if (edit === "remove") messages.splice(at % messages.length, 1);
    const system = edit === "system" ? `Prompt ${at}` : conversation.system;
    return frozen({ system, messages, tools: edit === "no tools" ? [] : TOOLS });
  }

  it("is accepted by every dialect, through edits and changes of model, and is left untouched", async () => {
    let next: Reply = "";
    await using mock = await mockProvider(() => next);
    const options = redirected(mock.baseUrl);

    const history = fc.asyncProperty(
      fc.constantFrom(...MODELS),
      fc.array(step, { minLength: 2, maxLength: 8 }),
      async (first, steps) => {
        const refused = mock.refusals.length;
        let modelId = first;
        let conversation: Conversation = { ...HI, tools: TOOLS };
        for (const taken of steps) {
          modelId = taken.switchTo ?? modelId;
          next = taken.reply;
          const reply = await complete(modelId, conversation, {
            ...options,
            thinking: taken.thinking,
          }).catch((error) => error.partial);
          expect(mock.refusals.slice(refused)).toEqual([]);
          conversation = advance(conversation, reply, taken);
        }
        // What was encoded step by step must equal what a fresh process would send.
        const reused = await requestFor(modelId, conversation, options);
        expect(reused.text).toBe(
          (await requestFor(modelId, structuredClone(conversation), options)).text,
        );
        for (const other of MODELS) {
          const { api, id: model } = resolveModel(other);
          const { body } = await requestFor(other, conversation, options);
          expect(validateRequest(api as Json, body, model), other).toBeUndefined();
        }
      },
    );
    await fc.assert(history, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 50),
    });

    const sent = JSON.stringify(mock.requests.map(({ body }) => body));
    for (const proof of [
      '"signature"',
      '"encrypted_content"',
      '"thoughtSignature"',
      '"reasoningText"',
    ])
      expect(sent).toContain(proof);
  });
});

describe.each(APIS)("a request over %s", (api) => {
  const send = (...messages: AgentMessage[]) =>
    requestFor("test/model", { messages }, speaking(api));

  it("has no blank reply, and a placeholder for a blank result", async () => {
    const blank = replyFrom(FOREIGN, { type: "text", text: " \n" });
    const { body, text } = await send(
      user("Hi"),
      blank,
      user("Go"),
      replyFrom(FOREIGN, call("a")),
      resultOf("a", "\n"),
    );

    expect(validateRequest(api, body, "model")).toBeUndefined();
    expect(text).toContain("(no output)");
  });

  it("replaces a lone surrogate, and keeps text that only looks like one", async () => {
    expect((await send(user("😀\ud83d \\ud83d"))).text).toContain("😀\ufffd \\\\ud83d");
  });

  it("has a note for an image that the model cannot see", async () => {
    const { text } = await send(userMessage("Look", [PNG], 0));

    expect(text).toContain("image omitted");
    expect(text).not.toContain(PNG.data);
  });

  it.each([false, true])(
    "carries a tool's image to a model that sees (isError: %s)",
    async (isError) => {
      const messages = [
        user("Hi"),
        replyFrom(FOREIGN, call("a")),
        { ...resultOf("a", ""), content: [PNG], isError },
      ];
      const test = {
        ...speaking(api).providers.test,
        models: { model: { input: ["text", "image"] as const } },
      };
      const { body, text } = await requestFor("test/model", { messages }, { providers: { test } });

      expect(validateRequest(api, body, "model")).toBeUndefined();
      expect(text).toContain(PNG.data);
    },
  );

  it("leaves out reasoning that has no signature or is another model's, and replies that failed", async () => {
    const own = { api, provider: "test", model: "model" };
    const answer = { type: "text", text: "Answer" } as const;
    const { text } = await send(
      user("Hi"),
      replyFrom(own, { type: "thinking", thinking: "HIDDEN" }, answer),
      replyFrom(
        FOREIGN,
        {
          type: "thinking",
          thinking: "HIDDEN",
          opaque: { signature: "HIDDEN", field: "reasoning" },
        },
        answer,
      ),
      { ...replyFrom(own, { type: "text", text: "HIDDEN" }), stopReason: "aborted" },
    );

    expect(text).not.toContain("HIDDEN");
    expect(text.match(/Answer/g)).toHaveLength(2);
  });

  it("encodes a message only the first time that it is sent", async () => {
    let reads = 0;
    const watched = new Proxy(user("Hi"), {
      get(target, key) {
        reads += Number(key === "content");
        return Reflect.get(target, key);
      },
    });
    await send(watched);
    const once = reads;
    const { text } = await send(watched, replyFrom(FOREIGN, call("a")), resultOf("a", "Done"));

    expect(text).toContain('"Hi"');
    expect([once > 0, reads]).toEqual([true, once]);
  });
});

describe("a growing conversation", () => {
  it.each(MODELS)("at %s extends the previous request unchanged", async (modelId) => {
    await using mock = await mockProvider(() => ({
      thinking: "Hm",
      text: "Reading.",
      toolCalls: [{ name: "read", id: "call_0" }],
    }));
    const options = {
      ...redirected(mock.baseUrl),
      thinking: "low",
      cacheKey: "session",
      maxTokens: 8000,
    } as const;
    const messages: AgentMessage[] = [user("Hi")];
    for (let step = 0; step < 4; step++) {
      const reply = await complete(
        modelId,
        { system: "Be brief.", messages, tools: TOOLS },
        options,
      );
      messages.push(reply, ...toolCallsOf(reply).map(({ id }) => resultOf(id, `Result ${step}`)));
    }
    // Bedrock's last cache point moves with the end of the history, and is no part of the prompt.
    const sent = mock.requests.map(({ body }) =>
      JSON.stringify(body).replace(/,\{"cachePoint":\{"type":"default"\}\}\]\}\]\}$/, "]}]}"),
    );

    expect(sent).toHaveLength(4);
    for (const [index, text] of sent.slice(1).entries())
      expect(text).toContain(sent[index]?.slice(0, -2));
  });

  it("of several megabytes is sent whole", async () => {
    await using mock = await mockProvider(() => "Fine.");
    const messages: AgentMessage[] = [];
    for (let step = 0; step < 6; step++) {
      messages.push(user(`${step}é`.repeat(150_000)));
      messages.push(await complete(mock.modelId, { messages }, mock));
    }

    expect(
      mock.requests
        .at(-1)
        ?.messages.filter(({ role }) => role === "user")
        .map(({ text }) => text),
    ).toEqual(messages.filter(({ role }) => role === "user").map(({ content }) => content));
  });

  it("drops bound thinking from an edit onward, and keeps what is made after it", async () => {
    await using mock = await mockProvider((_, index) => ({
      thinking: `Thought ${index}`,
      text: "Fine.",
    }));
    const messages: AgentMessage[] = [];
    const say = async (text: string) => {
      messages.push(user(text));
      messages.push(
        await complete("anthropic/claude-opus-5-5", { messages }, redirected(mock.baseUrl)),
      );
      return JSON.stringify(mock.requests.at(-1)?.body).match(/Thought \d/g);
    };
    await say("One");
    await say("Two");

    expect(await say("Three")).toEqual(["Thought 0", "Thought 1"]);
    messages[2] = user("Edited");
    expect(await say("Four")).toEqual(["Thought 0"]);
    expect(await say("Five")).toEqual(["Thought 0", "Thought 3"]);
  });
});

describe("another model's tool loop", () => {
  const messages = [
    user("Hi"),
    replyFrom(FOREIGN, call("toolu_01|long")),
    resultOf("toolu_01|long", "Done"),
  ];

  it("gets nine-character ids at Mistral, and a reply between a result and the user", async () => {
    const { body } = await requestFor("mistral/any", { messages: [...messages, user("Next")] });

    expect(body.messages.map(({ role }: Json) => role)).toEqual([
      "user",
      "assistant",
      "tool",
      "assistant",
      "user",
    ]);
    expect(body.messages[2].tool_call_id).toMatch(/^[A-Za-z\d]{9}$/);
  });

  it("gets empty reasoning at DeepSeek", async () => {
    expect(
      (await requestFor("deepseek/deepseek-v4-pro", { messages })).body.messages[1]
        .reasoning_content,
    ).toBe("");
  });

  it("is carried on without thinking by a Claude that has a budget", async () => {
    expect(
      (await requestFor("anthropic/claude-haiku-4-5", { messages }, { thinking: "high" })).body
        .thinking,
    ).toBeUndefined();
  });
});

it("folds a schema's root into one object, and rewrites keywords but not properties named like them", async () => {
  const variant = (kind: string) => ({
    properties: { kind: { const: kind }, const: { type: "array" } },
    required: ["kind", kind],
  });
  const parameters = frozen({
    $schema: "x",
    $defs: { b: variant("b") },
    oneOf: [variant("a"), { $ref: "#/$defs/b" }],
  });
  const { body } = await requestFor("anthropic/any", {
    ...HI,
    tools: [{ name: "pick", description: "Picks.", parameters }],
  });

  expect(body.tools[0].input_schema).toEqual({
    $defs: expect.any(Object),
    type: "object",
    properties: {
      kind: { anyOf: [{ enum: ["a"] }, { enum: ["b"] }] },
      const: { type: "array", items: {} },
    },
    required: ["kind"],
  });
});
