// Shared by pi-core and pi-sdk.
const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
export const toModel = (baseUrl, dialect) => ({
  id: "mock",
  name: "mock",
  provider: "mock",
  reasoning: false,
  input: ["text"],
  cost,
  contextWindow: 1e9,
  maxTokens: 4096,
  ...(dialect === "openai"
    ? { api: "openai-completions", baseUrl: `${baseUrl}/v1` }
    : { api: "anthropic-messages", baseUrl }),
});
export const toTool = ({ name, description, parameters, run }) => ({
  name,
  label: name,
  description,
  parameters,
  execute: async (_id, input) => ({ content: [{ type: "text", text: run(input) }], details: {} }),
});
export const toMessage =
  ({ api, provider, id }) =>
  ({ role, text }) => ({
    role,
    content: [{ type: "text", text }],
    timestamp: 1,
    ...(role === "assistant" && {
      api,
      provider,
      model: id,
      stopReason: "stop",
      usage: { ...cost, totalTokens: 0, cost: { ...cost, total: 0 } },
    }),
  });
/** Works for an Agent and for an AgentSession. */
export const sender = (agent) => async (text, onDelta) => {
  const off = agent.subscribe((e) => {
    if (e.type === "message_update" && e.assistantMessageEvent.type === "text_delta")
      onDelta(e.assistantMessageEvent.delta);
  });
  await agent.prompt(text);
  off();
  const last = agent.state.messages.at(-1);
  if (last.errorMessage) throw new Error(last.errorMessage);
  return last.content[0].text;
};
