const BOTH = ["openai", "anthropic"];

/**
 * Each name has `adapters/<name>.mjs`, whose `open({ baseUrl, dialect, tools, history, dir, resume })`
 * gives `{ send(text, onDelta), close() }`. A peer's `packages` are its smallest useful install.
 * One that lists `kinds` runs only those workloads.
 */
export const CONTESTANTS = {
  continuo: { dialects: BOTH, stores: true },
  "continuo-nosync": { dialects: BOTH, kinds: ["loop", "arg"] },
  floor: { dialects: BOTH, stores: true },
  "floor-stored": { dialects: BOTH, stores: true, kinds: ["sessions", "resume"] },
  "pi-core": {
    dialects: BOTH,
    packages: ["@earendil-works/pi-agent-core", "@earendil-works/pi-ai"],
  },
  "pi-sdk": { dialects: BOTH, stores: true, packages: ["@earendil-works/pi-coding-agent"] },
  "ai-sdk": { dialects: BOTH, packages: ["ai", "@ai-sdk/openai", "@ai-sdk/anthropic", "zod"] },
  "openai-agents": { dialects: ["openai"], packages: ["@openai/agents", "zod"] },
  mastra: { dialects: ["openai"], packages: ["@mastra/core", "zod"] },
};
