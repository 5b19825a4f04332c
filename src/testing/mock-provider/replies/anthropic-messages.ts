import type { Failure } from "../../script.js";
import {
  type Answer,
  classify,
  type ErrorResponse,
  type ErrorTable,
  EVENT_STREAM,
  type Frames,
  HOLD,
  typedEvent,
  type Writer,
} from "./writer.js";

const STOP_REASONS = {
  stop: "end_turn",
  toolUse: "tool_use",
  length: "max_tokens",
  blocked: "refusal",
};

const ERRORS: ErrorTable = {
  auth: [401, "authentication_error"],
  quota: [402, "billing_error"],
  rate_limit: [429, "rate_limit_error"],
  overload: [529, "overloaded_error"],
  timeout: [408, "timeout_error"],
  other: [400, "invalid_request_error"],
};

function error(failure: Failure): ErrorResponse & { readonly body: object } {
  const { status, name } = classify(ERRORS, failure);
  return { status, body: { type: "error", error: { type: name, message: failure.message } } };
}

function* block(index: number, start: object, deltas: readonly object[], ends = true): Frames {
  yield typedEvent("content_block_start", { index, content_block: start });
  for (const delta of deltas) yield typedEvent("content_block_delta", { index, delta });
  if (ends) yield typedEvent("content_block_stop", { index });
}

function* frames(answer: Answer): Frames {
  const { thinking, text, failure } = answer;
  const usage = {
    input_tokens: answer.usage.input,
    cache_creation_input_tokens: answer.usage.cacheWrite,
    cache_read_input_tokens: answer.usage.cacheRead,
    output_tokens: answer.usage.output,
  };
  const message = { id: `msg_mock${answer.serial}`, type: "message", role: "assistant" };
  yield typedEvent("message_start", {
    message: { ...message, model: answer.model, content: [], stop_reason: null, usage },
  });

  let index = 0;
  if (thinking !== undefined) {
    yield* block(index++, { type: "thinking", thinking: "", signature: "" }, [
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: answer.sign(thinking) },
    ]);
  }
  if (text.length > 0) {
    const deltas = text.map((delta) => ({ type: "text_delta", text: delta }));
    yield* block(index++, { type: "text", text: "" }, deltas);
  }
  yield HOLD;
  for (const { id, name, json, unfinished } of answer.calls) {
    const deltas = [{ type: "input_json_delta", partial_json: json }];
    yield* block(index++, { type: "tool_use", id, name, input: {} }, deltas, !unfinished);
  }

  if (!failure) {
    const delta = { stop_reason: STOP_REASONS[answer.ending], stop_sequence: null };
    yield typedEvent("message_delta", { delta, usage });
    yield typedEvent("message_stop");
  } else if (failure.kind !== "transport") yield typedEvent("error", error(failure).body);
}

export const anthropicWriter: Writer = {
  contentType: EVENT_STREAM,
  frames,
  error,
  overflow: "prompt is too long",
};
