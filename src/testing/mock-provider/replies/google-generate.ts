import type { Failure } from "../../script.js";
import {
  type Answer,
  classify,
  type ErrorResponse,
  type ErrorTable,
  EVENT_STREAM,
  type Frames,
  HOLD,
  promptTokens,
  type Writer,
} from "./writer.js";

const FINISH_REASONS = { stop: "STOP", toolUse: "STOP", length: "MAX_TOKENS", blocked: "SAFETY" };

const ERRORS: ErrorTable = {
  auth: [401, "UNAUTHENTICATED"],
  quota: [429, "RESOURCE_EXHAUSTED"],
  rate_limit: [429, "RESOURCE_EXHAUSTED"],
  overload: [503, "UNAVAILABLE"],
  timeout: [408, "DEADLINE_EXCEEDED"],
  other: [400, "INVALID_ARGUMENT"],
};

function error(failure: Failure): ErrorResponse {
  const { status, name } = classify(ERRORS, failure);
  const details: object[] = [];
  if (failure.kind === "quota") {
    const violations = [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }];
    details.push({ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations });
  }
  if (failure.retryAfterMs !== undefined) {
    const retryDelay = `${failure.retryAfterMs / 1000}s`;
    details.push({ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay });
  }
  return {
    status,
    body: { error: { code: status, message: failure.message, status: name, details } },
  };
}

function event(data: unknown): string {
  return `data: ${JSON.stringify(data)}\r\n\r\n`;
}

function* frames(answer: Answer): Frames {
  const { thinking, usage, failure } = answer;
  const usageMetadata = {
    promptTokenCount: promptTokens(usage),
    cachedContentTokenCount: usage.cacheRead,
    candidatesTokenCount: usage.output,
    totalTokenCount: promptTokens(usage) + usage.output,
  };
  const chunk = (part: object, finishReason?: string): string =>
    event({
      candidates: [{ content: { role: "model", parts: [part] }, finishReason, index: 0 }],
      usageMetadata,
      modelVersion: answer.model,
      responseId: `mock${answer.serial}`,
    });

  if (thinking) yield chunk({ text: thinking, thought: true });
  for (const text of answer.text) yield chunk({ text });
  yield HOLD;
  // Calls arrive whole or not at all. The first carries the reply's signature.
  const calls = answer.calls.filter((call) => !call.unfinished);
  const signed = { thoughtSignature: answer.sign("") };
  for (const [index, { id, name, json }] of calls.entries()) {
    yield chunk({ functionCall: { id, name, args: JSON.parse(json) }, ...(index === 0 && signed) });
  }

  if (!failure) {
    const last = { text: "", ...(calls.length === 0 && thinking !== undefined && signed) };
    yield chunk(last, FINISH_REASONS[answer.ending]);
    return;
  }
  yield chunk({ text: "" });
  if (failure.kind !== "transport") yield event(error(failure).body);
}

export const googleWriter: Writer = {
  contentType: EVENT_STREAM,
  frames,
  error,
  overflow: "The input token count exceeds the maximum number of tokens allowed",
};
