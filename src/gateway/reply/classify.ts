import type { ProviderQuirks } from "../contract.js";
import { GatewayError, type GatewayErrorKind } from "../gateway-error.js";
import { asCount, asFields, asList, asText, type Fields, parseJson } from "../json.js";

/** A failure in the provider's own words. `explain` makes it fit to show. */
export class ProviderError extends GatewayError {}

/** Reads a response header by its lower-case name. */
export type HeaderReader = (name: string) => string | undefined;

type Report = {
  /** The HTTP status, or the one that an error inside a stream stands for. */
  readonly status: number | undefined;
  /** Every code and type that the error names, joined. */
  readonly codes: string;
  readonly message: string;
  readonly details: unknown;
};

/** A provider that asks for a longer pause has in effect said no. */
const MAX_USEFUL_WAIT_MS = 15 * 60_000;

const STATUS_OF_CODE: readonly (readonly [RegExp, number])[] = [
  [/authentication|unauthenticated|invalid_api_key|UnrecognizedClient|ExpiredToken/i, 401],
  [/permission|AccessDenied/i, 403],
  [/rate_limit|too_many_requests|throttling|RESOURCE_EXHAUSTED/i, 429],
  [/invalid|validation|not_?found|FAILED_PRECONDITION/i, 400],
];
const QUOTA_CODE =
  /insufficient_quota|billing|spend_limit|usage_limit|exceeded_current_quota|ServiceQuotaExceeded/i;
const QUOTA_TEXT =
  /credit balance|insufficient (balance|credits?|funds)|credits? (is |are )?exhausted|out of credits?|spend(ing)? limit|API usage limits/i;
const OVERFLOW_CODE = /context_length_exceeded|exceed_context_size|request_too_large/i;
const OVERFLOW_TEXTS = [
  /(prompt|input) (is )?too long/i,
  /(exceeds?|(greater|longer) than) (the )?(model's )?(available |maximum )?(context|model length)/i,
  /context (length|size|window) (has been )?exceed|loaded with context length of only/i,
  /maximum (context|prompt|allowed input) length|range of input length/i,
  /(input|prompt) token count.{0,80}exceeds|exceeded model token limit|prompt exceeds max length/i,
  /reduce the length of the messages|too large for model with|tokens \+ .max_new_tokens. must be/i,
];
const IMAGE = /(?<![a-z])images?(?![a-z])|inline_?data|multimodal/i;
const BLOCKED = /content_filter|content_policy|bio_policy|ResponsibleAIPolicy|moderation/i;
const BAD_KEY = /API[ _]key (not valid|expired)|API_KEY_INVALID|incorrect API key/i;
/** Stop reasons that blame the model or the server, not the content, so that a retry may succeed. */
const SLIP = /malformed|tool_call|schema_enforcement|error|resource|timeout|^other$/i;
// llama.cpp answers 500 to requests that it will never accept.
const NEVER_ACCEPTED =
  /failed to parse (tool call arguments|messages|tools)|json\.exception|image input is not supported|jinja/i;

/** The error for a response whose status is not a success. */
export function httpFailure(
  status: number,
  header: HeaderReader,
  body: string,
  { silentOverflow }: ProviderQuirks,
): ProviderError {
  const found = reportOf(parseJson(body) ?? body);
  const report = { ...found, status, codes: `${found.codes} ${header("x-amzn-errortype") ?? ""}` };
  const retryAfterMs = askedDelay(header) ?? delayInDetails(report);
  const kind = silentOverflow && status === 400 && !body.trim() ? "overflow" : kindOf(report);
  const told = header("x-should-retry");
  const hopeless = told === "false" || kind === "quota" || (retryAfterMs ?? 0) > MAX_USEFUL_WAIT_MS;
  const retryable = hopeless ? false : told === "true" || undefined;
  const movedTo = status < 400 && header("location");
  return new ProviderError({
    kind,
    message: movedTo
      ? `it redirects to ${movedTo}, and no redirect is followed`
      : report.message || body,
    status,
    retryAfterMs,
    retryable,
  });
}

/** The error for a failure that a provider reports inside a stream. */
export function streamFailure(payload: unknown): ProviderError {
  const report = reportOf(payload);
  const message = report.message || report.codes.trim();
  // The model made a bad call, and may well do better next time.
  const retryable = /tool_use_failed/.test(report.codes) || undefined;
  return new ProviderError({
    kind: kindOf(report),
    message,
    retryable,
    retryAfterMs: delayInDetails(report),
  });
}

/** The error for a reply that ended for a reason other than finishing or running out of room. */
export function stopFailure(reason: string, detail = ""): ProviderError {
  const message = `the reply ended with "${reason}"${detail && `: ${detail}`}`;
  return new ProviderError({ kind: SLIP.test(reason) ? "transport" : "blocked", message });
}

function reportOf(payload: unknown): Report {
  const outer = asFields(Array.isArray(payload) ? payload[0] : payload);
  const inner = asFields(outer.error);
  const error: Fields = { ...outer, ...inner };
  const codes = [
    error.type,
    error.code,
    error.status,
    error.__type,
    asFields(error.details).error_code,
  ]
    .map(asText)
    .join(" ");
  const stated = [error.status_code, error.code, error.status]
    .map((value) => asCount(Number(value)))
    .find((code) => code && code >= 400 && code < 600);
  const said = [error.message, error.Message, outer.error, error.detail, payload]
    .map(asText)
    .find(Boolean);
  // OpenRouter keeps the upstream provider's words apart from its own.
  const message = `${said ?? ""} ${asText(asFields(error.metadata).raw)}`.trim();
  const status = stated ?? STATUS_OF_CODE.find(([pattern]) => pattern.test(codes))?.[1];
  return { status, codes, message, details: error.details };
}

// The order matters: throttling can speak of "too many tokens", and a rate limit of "quota".
function kindOf({ status = 500, codes, message, details }: Report): GatewayErrorKind {
  if (status === 402 || QUOTA_CODE.test(codes) || QUOTA_TEXT.test(message)) return "quota";
  if (status === 429) return /PerDay/.test(JSON.stringify(details ?? "")) ? "quota" : "rate_limit";
  if (status === 413) return kindOfTooLarge(message);
  if (BLOCKED.test(`${codes} ${message}`)) return "blocked";
  if (status === 401 || status === 403 || status === 407 || BAD_KEY.test(message)) return "auth";
  if (OVERFLOW_CODE.test(codes) || OVERFLOW_TEXTS.some((text) => text.test(message))) {
    return "overflow";
  }
  if (status === 408) return "timeout";
  if (status === 409 || status === 424) return "overload";
  if (status >= 500 && !NEVER_ACCEPTED.test(message)) return "overload";
  return IMAGE.test(`${codes} ${message}`) ? "invalid_image" : "invalid_request";
}

function kindOfTooLarge(message: string): GatewayErrorKind {
  // At Groq, one request can pass a whole minute's allowance. Waiting does not help.
  if (/tokens per minute/i.test(message)) return "quota";
  return IMAGE.test(message) ? "invalid_image" : "overflow";
}

function askedDelay(header: HeaderReader): number | undefined {
  const exact = asCount(Number(header("retry-after-ms") || Number.NaN));
  const after = header("retry-after");
  if (exact !== undefined || !after) return exact;
  return asCount(Number(after) * 1000) ?? asCount(Math.max(0, Date.parse(after) - Date.now()));
}

function delayInDetails({ details }: Report): number | undefined {
  const delay = asList(details)
    .map((detail) => asText(asFields(detail).retryDelay))
    .find(Boolean);
  return delay ? asCount(Number.parseFloat(delay) * 1000) : undefined;
}
