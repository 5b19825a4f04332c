import type { Failure } from "../../script.js";
import { classify, type ErrorTable } from "./writer.js";

const ERRORS: ErrorTable = {
  auth: [401, "invalid_api_key"],
  quota: [429, "insufficient_quota"],
  rate_limit: [429, "rate_limit_exceeded"],
  overload: [503, "server_error"],
  timeout: [408, "timeout"],
  overflow: [400, "context_length_exceeded"],
  invalid_image: [400, "invalid_image"],
  other: [400, "invalid_value"],
};

export const OPENAI_OVERFLOW = "Your input exceeds the context window of this model";

/** The error shape that Chat Completions and Responses share. */
export function openAiError(failure: Failure): { status: number; body: { error: object } } {
  const { status, name: code } = classify(ERRORS, failure);
  const type = status === 400 || status === 401 ? "invalid_request_error" : code;
  return { status, body: { error: { message: failure.message, type, param: null, code } } };
}
