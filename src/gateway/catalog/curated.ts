/**
 * Full ids that rank ahead of the rest, best first. Every hosted provider has one, and its first is
 * the pick for someone who has only that provider's key.
 */
export const CURATED_MODELS: readonly string[] = [
  "anthropic/claude-sonnet-5-5",
  "anthropic/claude-opus-5-5",
  "openai/gpt-6.2-sol",
  "google/gemini-4-argon",
  "anthropic/claude-fable-5-2",
  "openai/gpt-6.3-astra",
  "anthropic/claude-sonnet-5",
  "google/gemini-3.8-flash",
  "anthropic/claude-haiku-5-5",
  "openai/gpt-6-luna",
  "openrouter/anthropic/claude-sonnet-5.5",
  "bedrock/global.anthropic.claude-sonnet-5-5",
  "azure/gpt-6.2-sol",
  "vertex/gemini-3.8-flash",
  "xai/grok-4.7",
  "deepseek/deepseek-v4-pro",
  "moonshot/kimi-k3.1-pro",
  "zai/glm-5.4",
  "mistral/mistral-large-4",
  "together/moonshotai/Kimi-K3.1-Pro",
  "fireworks/accounts/fireworks/models/kimi-k3",
  "nvidia/moonshotai/kimi-k3.1-pro",
  "groq/openai/gpt-oss-120b",
  "cerebras/gpt-oss-120b",
];

/** Short names and the full ids that they stand for. A release may move them to newer models. */
export const MODEL_ALIASES: Readonly<Record<string, string>> = {
  sonnet: "anthropic/claude-sonnet-5-5",
  opus: "anthropic/claude-opus-5-5",
  gpt: "openai/gpt-6.2-sol",
  gemini: "google/gemini-4-argon",
};
