import { withStartBlock } from "../../capabilities/internal.js";
import type { AgentMessage } from "../../gateway/index.js";
import { forcesCall } from "../../gateway/internal.js";
import type { Step } from "../../runtime/index.js";
import type { SessionLog } from "../log/fold.js";
import type { Settings } from "../settings.js";
import { hasPrefix } from "./prefix.js";

/** The Claude models that keep the thinking of a tool loop in their prompt when a user speaks. */
const KEEPS_THINKING = /claude-(?:opus-4[-.][5-9]\b|sonnet-4[-.][6-9]\b|(?!haiku)[a-z]+-[5-9])/;

/** The latest request, which another conductor sent, if the log shows that these settings give it again. */
export function recordedStep(log: SessionLog, settings: Settings): Step | undefined {
  const { modelId, thinking, tools = [], modelSettings } = settings;
  const { messages } = log.tree.branch;
  const prefix = log.cache.prefixFor(modelId);
  const replyAt = messages.findLastIndex(({ role }) => role === "assistant");
  if (!prefix || replyAt < 0) return undefined;
  const step = {
    modelId,
    thinking,
    system: withStartBlock(settings.system, log.place?.start),
    messages: messages.slice(0, replyAt),
    tools,
    settings: modelSettings,
  };
  return hasPrefix(step, prefix) ? step : undefined;
}

/** Whether a request that adds a question to `step` would read the cache that the step left. */
export function canExtend(step: Step, history: readonly AgentMessage[]): boolean {
  const { messages, settings, modelId } = step;
  // These would spoil the answer, and a change of `toolChoice` empties the cache.
  if (forcesCall(settings.toolChoice) || settings.stop?.length) return false;
  // A hook may have sent something else than the history.
  if (messages.some((message, at) => message !== history[at])) return false;

  if (history[messages.length]?.role !== "assistant") return false;

  const loop = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  return KEEPS_THINKING.test(modelId) || !loop.some(hasThinking);
}

function hasThinking(message: AgentMessage): boolean {
  return message.role === "assistant" && message.content.some(({ type }) => type === "thinking");
}
