// pi-coding-agent's createAgentSession, set up as its "full control" example: no discovery, no compaction,
// no built-in tools, one model registry per process. It appends every message to a JSONL file in `dir`.

import * as pi from "@earendil-works/pi-coding-agent";
import { sender, toMessage, toModel, toTool } from "./pi-shared.mjs";

let shared;
async function models(model) {
  const modelRuntime = await pi.ModelRuntime.create({
    modelsPath: null,
    allowModelNetwork: false,
    refreshOnCreate: false,
  });
  modelRuntime.registerProvider(model.provider, {
    api: model.api,
    baseUrl: model.baseUrl,
    apiKey: "mock",
    models: [model],
  });
  return { modelRuntime };
}
const resourceLoader = {
  getExtensions: () => ({ extensions: [], errors: [], runtime: pi.createExtensionRuntime() }),
  getSkills: () => ({ skills: [], diagnostics: [] }),
  getPrompts: () => ({ prompts: [], diagnostics: [] }),
  getThemes: () => ({ themes: [], diagnostics: [] }),
  getAgentsFiles: () => ({ agentsFiles: [] }),
  getSystemPrompt: () => "bench",
  getSystemPromptSource() {},
  getAppendSystemPrompt: () => [],
  getAppendSystemPromptSources: () => [],
  extendResources() {},
  async reload() {},
};

export async function open({ baseUrl, dialect, tools, history, dir, resume }) {
  const model = toModel(baseUrl, dialect);
  shared ??= models(model);
  const cwd = process.cwd();
  const sessionManager = resume
    ? pi.SessionManager.continueRecent(cwd, dir)
    : pi.SessionManager.create(cwd, dir);
  for (const message of history.map(toMessage(model))) sessionManager.appendMessage(message);
  const { session } = await pi.createAgentSession({
    ...(await shared),
    cwd,
    agentDir: dir,
    model,
    thinkingLevel: "off",
    resourceLoader,
    sessionManager,
    tools: tools.map((t) => t.name),
    customTools: tools.map(toTool),
    settingsManager: pi.SettingsManager.inMemory({
      compaction: { enabled: false },
      retry: { enabled: false },
      enableInstallTelemetry: false,
    }),
  });
  return { send: sender(session), close: () => session.dispose() };
}
