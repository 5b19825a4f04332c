import { type GatewayOptions, listProviders } from "../gateway/index.js";

export {
  type AgentMessage as Message,
  type AssistantMessage,
  type Channel,
  type Conversation as Context,
  complete,
  type Emission,
  GatewayError,
  type GatewayOptions,
  type ImageBlock,
  listModels as getModels,
  listProviders as getProviders,
  type Model,
  type ProviderInfo,
  resolveModel as getModel,
  type StreamOptions,
  stream,
  type TextBlock,
  type ThinkingLevel,
  type ToolCall,
  type ToolDescriptor as Tool,
  type ToolResultMessage,
  type Usage,
  type UserMessage,
} from "../gateway/index.js";

/**
 * The key that the environment holds for a provider, if any.
 *
 * @example
 * if (!getEnvApiKey("anthropic")) console.error("Set ANTHROPIC_API_KEY.");
 */
export function getEnvApiKey(
  provider: string,
  env: GatewayOptions["env"] = process.env,
): string | undefined {
  const variables = listProviders({ env }).find(({ id }) => id === provider)?.keyVariables;
  return variables?.map((name) => env[name]?.trim()).find(Boolean);
}
