// Continuo's whole conductor, as built, with its file store writing ahead.
import { createConductor, defineTool } from "../../dist/index.js";

export const API = { openai: "openai-chat", anthropic: "anthropic-messages" };
const zero = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const usage = { ...zero, totalTokens: 0, cost: { ...zero, total: 0 } };
export const toMessage =
  (api) =>
  ({ role, text }) =>
    role === "user"
      ? { role, content: text, timestamp: 0 }
      : {
          role,
          content: [{ type: "text", text }],
          api,
          provider: "bench",
          model: "mock",
          usage,
          stopReason: "stop",
          timestamp: 0,
        };

export async function open({ baseUrl, dialect, tools, history, dir, resume }, store) {
  const api = API[dialect];
  const session = createConductor(
    {
      modelId: "bench/mock",
      providers: {
        bench: {
          api,
          baseUrl: `${baseUrl}/v1`,
          apiKey: "mock",
          models: { mock: { contextWindow: 1e8, maxTokens: 4096 } },
        },
      },
      system: "bench",
      tools: tools.map(({ run, ...tool }) => defineTool({ ...tool, execute: run })),
      messages: history.map(toMessage(api)),
      sessionsDir: store ? undefined : dir,
      sessionId: history.length ? "seeded" : undefined,
      autoCompact: false,
      limits: { maxTurns: 1e6 },
    },
    { store },
  );
  if (resume) await session.resume("seeded");
  return {
    async send(text, onDelta) {
      const stop = session.subscribe((signal) => signal.kind === "text" && onDelta(signal.delta));
      const { fault } = await session.submit(text);
      stop();
      if (fault) throw new Error(`${fault.kind}: ${fault.message}`);
      return session
        .messages()
        .at(-1)
        .content.map((block) => block.text ?? "")
        .join("");
    },
    close: () => session.dispose(),
  };
}
