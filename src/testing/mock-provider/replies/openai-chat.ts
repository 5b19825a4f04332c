import type { Usage } from "../../../gateway/index.js";
import { OPENAI_OVERFLOW, openAiError } from "./openai-errors.js";
import {
  type Answer,
  dataEvent,
  EVENT_STREAM,
  type Frames,
  HOLD,
  promptTokens,
  type Writer,
} from "./writer.js";

const FINISH_REASONS = {
  stop: "stop",
  toolUse: "tool_calls",
  length: "length",
  blocked: "content_filter",
};

function wireUsage(usage: Usage): object {
  return {
    prompt_tokens: promptTokens(usage),
    completion_tokens: usage.output,
    total_tokens: promptTokens(usage) + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
  };
}

function* frames(answer: Answer): Frames {
  const { model, thinking, failure } = answer;
  const head = { id: `chatcmpl-mock${answer.serial}`, object: "chat.completion.chunk", model };
  const chunk = (delta: object, finish: string | null = null): string =>
    dataEvent({ ...head, created: 0, choices: [{ index: 0, delta, finish_reason: finish }] });

  yield chunk({ role: "assistant", content: "" });
  if (thinking) yield chunk({ reasoning_content: thinking });
  for (const content of answer.text) yield chunk({ content });
  yield HOLD;
  for (const [index, { id, name, json }] of answer.calls.entries()) {
    yield chunk({
      tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }],
    });
    yield chunk({ tool_calls: [{ index, function: { arguments: json } }] });
  }

  if (!failure) yield chunk({}, FINISH_REASONS[answer.ending]);
  yield dataEvent({ ...head, created: 0, choices: [], usage: wireUsage(answer.usage) });
  if (!failure) yield "data: [DONE]\n\n";
  else if (failure.kind !== "transport") yield dataEvent(openAiError(failure).body);
}

export const chatWriter: Writer = {
  contentType: EVENT_STREAM,
  frames,
  error: openAiError,
  overflow: OPENAI_OVERFLOW,
};
