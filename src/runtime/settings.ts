import {
  type AgentMessage,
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

/** Throws unless the option `name` is absent, a whole number from 1, or `Infinity`. */
export function checkCount(name: string, value: number | undefined): void {
  if (value === undefined || value === Number.POSITIVE_INFINITY) return;
  if (Number.isInteger(value) && value >= 1) return;
  throw new RangeError(`${name} must be a whole number of at least 1, but is ${String(value)}.`);
}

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
export function initialSettings(config: AgentConfig, anyModel: boolean): Settings {
  const { modelId, system, thinking, tools = [] } = config;
  let model: Model | undefined;
  try {
    model = resolveModel(modelId, config);
  } catch (error) {
    if (!anyModel) throw error;
  }
  return { modelId, model, system, thinking, ...toolSettings(tools) };
}

/** The config without the agent's own fields, so that any gateway option passes through. */
export function gatewayOptionsOf(config: AgentConfig): GatewayOptions {
  const { modelId, system, tools, thinking, messages, workspace, sessionId, ...rest } = config;
  const { cacheKey, maxTurns, maxConcurrentTools, ...options } = rest;
  return options;
}

export function conversationOf(
  { system, descriptors }: Settings,
  messages: readonly AgentMessage[],
): Conversation {
  return { ...(system && { system }), messages, tools: descriptors };
}
