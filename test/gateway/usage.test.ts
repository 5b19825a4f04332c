import { type Api, complete } from "continuo/gateway";
import { describe, expect, it } from "vitest";
import { answering, chatDelta, completed, decode, framed, gemini, HI, type Json } from "./wire.js";

describe("usage", () => {
  it.each<[Api, Json[]]>([
    [
      "anthropic-messages",
      [
        {
          type: "message_start",
          message: { usage: { input_tokens: 100, cache_read_input_tokens: 900, output_tokens: 1 } },
        },
        { type: "message_delta", usage: { input_tokens: null, output_tokens: 50 } },
        { type: "message_stop" },
      ],
    ],
    [
      "openai-chat",
      [
        { usage: { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 900 } } },
        { usage: { completion_tokens: 50 } },
        "[DONE]",
      ],
    ],
    [
      "openai-chat",
      [
        {
          usage: {
            prompt_tokens: 1000,
            prompt_cache_hit_tokens: 900,
            completion_tokens: 5,
            total_tokens: 1050,
          },
        },
        "[DONE]",
      ],
    ],
    [
      "openai-chat",
      [
        { choices: [{ usage: { prompt_tokens: 100, cached_tokens: 900, completion_tokens: 50 } }] },
        "[DONE]",
      ],
    ],
    [
      "openai-responses",
      [
        completed({
          usage: {
            input_tokens: 1000,
            input_tokens_details: { cached_tokens: 900 },
            output_tokens: 50,
          },
        }),
      ],
    ],
    [
      "google-generate",
      [
        {
          usageMetadata: {
            promptTokenCount: 1000,
            cachedContentTokenCount: 900,
            thoughtsTokenCount: 20,
          },
        },
        { ...gemini([], "STOP"), usageMetadata: { candidatesTokenCount: 30 } },
      ],
    ],
    [
      "bedrock-converse",
      [
        { messageStop: { stopReason: "end_turn" } },
        { metadata: { usage: { inputTokens: 100, cacheReadInputTokens: 900, outputTokens: 50 } } },
      ],
    ],
  ])(
    "over %s counts cached tokens once, and keeps what a later event omits (%#)",
    async (api, events) => {
      expect((await decode(api, events)).usage).toMatchObject({
        input: 100,
        cacheRead: 900,
        output: 50,
        totalTokens: 1050,
      });
    },
  );

  async function priced(modelId: string, usage?: object, models = {}) {
    const providers = {
      [modelId.split("/")[0] as string]: { api: "openai-chat", apiKey: "key", models },
    };
    const { fetch } = answering([
      framed("openai-chat", [{ ...chatDelta({}, "stop"), usage }, "[DONE]"]),
    ]);
    return (await complete(modelId, HI, { providers, fetch })).usage;
  }
  const cost = { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 };
  const counts = {
    prompt_tokens: 6e6,
    completion_tokens: 1e6,
    prompt_tokens_details: { cached_tokens: 3e6, cache_write_tokens: 2e6 },
  };

  it("prices each kind of token", async () => {
    const usage = await priced("groq/x", counts, { x: { cost } });

    expect(usage.cost).toEqual({
      input: 2,
      output: 10,
      cacheRead: expect.closeTo(0.6),
      cacheWrite: 5,
      total: expect.closeTo(17.6),
    });
    expect(usage.incomplete).toBeUndefined();
  });

  it("prices a whole long request at its tier", async () => {
    const perToken = async (prompt_tokens: number) =>
      (await priced("openai/gpt-5.5", { prompt_tokens, completion_tokens: 0 })).cost.total /
      prompt_tokens;

    expect((await perToken(272_001)) / (await perToken(272_000))).toBeCloseTo(2);
  });

  it("believes a router's own charge", async () => {
    const usage = await priced("openrouter/x", { ...counts, cost: 8.8 }, { x: { cost } });

    expect(usage.cost).toMatchObject({ total: 8.8, output: expect.closeTo(5) });
  });

  it("is incomplete without a price, or without counts", async () => {
    expect(await priced("groq/x", counts)).toMatchObject({ incomplete: true, cost: { total: 0 } });
    expect(await priced("groq/x", undefined, { x: { cost } })).toMatchObject({ incomplete: true });
  });
});
