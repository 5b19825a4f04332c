// pi-agent-core + pi-ai, in memory. It takes its leanest documented route: the one API module, no catalog.

import { Agent } from "@earendil-works/pi-agent-core";
import { sender, toMessage, toModel, toTool } from "./pi-shared.mjs";

export async function open({ baseUrl, dialect, tools, history }) {
  const model = toModel(baseUrl, dialect);
  const agent = new Agent({
    initialState: {
      systemPrompt: "bench",
      model,
      tools: tools.map(toTool),
      messages: history.map(toMessage(model)),
    },
    getApiKey: () => "mock",
    streamFn: (await import(`@earendil-works/pi-ai/api/${model.api}`)).streamSimple,
  });
  return { send: sender(agent), close() {} };
}
