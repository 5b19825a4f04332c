import {
  type AgentMessage,
  type AssistantMessage,
  type Conversation,
  type GatewayOptions,
  type Model,
  resolveModel,
  type ThinkingLevel,
  type ToolDescriptor,
} from "../gateway/index.js";
import type { AgentConfig } from "./agent-contract.js";
import type { AgentTool } from "./contract.js";

/** What the next request is made with. A setter replaces it, so a request keeps the one it had. */
export type Settings = {
  readonly modelId: string;
  readonly model: Model | undefined;
  readonly system: string | undefined;
  readonly thinking: ThinkingLevel | undefined;
  readonly tools: readonly AgentTool[];
  /** Made once for each set of tools, because connectors cache their encoding by identity. */
  readonly descriptors: readonly ToolDescriptor[];
};

export function toolSettings(tools: readonly AgentTool[]): Pick<Settings, "tools" | "descriptors"> {
  const names = new Set<string>();
  const descriptors = tools.map(({ name, description, parameters }) => {
    if (names.has(name)) throw new TypeError(`Two tools are named "${name}". Rename one.`);
    names.add(name);
    return { name, description, parameters };
  });
  return { tools: [...tools], descriptors };
}

/** `anyModel` accepts an id that the gateway does not know. */
export function modelFor(
  options: GatewayOptions & { readonly modelId: string },
  anyModel: boolean,
): Model | undefined {
  try {
    return resolveModel(options.modelId, options);
  } catch (error) {
    if (anyModel) return undefined;
    throw error;
  }
}

export function initialSettings(config: AgentConfig, anyModel: boolean): Settings {
  const { modelId, system, thinking, tools = [] } = config;
  return { modelId, model: modelFor(config, anyModel), system, thinking, ...toolSettings(tools) };
}

export function originOf({
  model,
  modelId,
}: Settings): Pick<AssistantMessage, "api" | "provider" | "model"> {
  if (model) return { api: model.api, provider: model.provider, model: model.id };
  const slash = modelId.indexOf("/");
  const provider = slash === -1 ? "unknown" : modelId.slice(0, slash);
  return { api: "unknown", provider, model: modelId.slice(slash + 1) };
}

/** The config without the agent's own fields, so that any gateway option passes through. */
export function gatewayOptionsOf(config: AgentConfig): GatewayOptions {
  const { modelId, system, tools, thinking, messages, workspace, sessionId, ...rest } = config;
  const { cacheKey, maxTurns, maxConcurrentTools, graph, ledger, compaction, ...options } = rest;
  return options;
}

export function conversationOf(
  { system, descriptors }: Settings,
  messages: readonly AgentMessage[],
): Conversation {
  return { ...(system && { system }), messages, tools: descriptors };
}
