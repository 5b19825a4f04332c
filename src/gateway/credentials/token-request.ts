import { isRecord, messageOf, oneLine } from "../../internal/index.js";
import { GatewayError, type GatewayErrorKind } from "../gateway-error.js";
import type { OAuthConfig, OAuthCredential, OAuthOptions } from "./contract.js";
import { serverUrl } from "./oauth-urls.js";

const TIMEOUT_MS = 30_000;
const MAX_BODY_BYTES = 1024 * 1024;
const SECRET_FIELDS = ["code", "code_verifier", "refresh_token", "client_secret"];

type Options = OAuthOptions & { readonly provider?: string; readonly signal?: AbortSignal };
type Answer = { readonly status: number; readonly body: Record<string, unknown> };

/** Trades a code or a refresh token for tokens (RFC 6749, sections 4.1.3 and 6). */
export async function requestTokens(
  config: OAuthConfig,
  grant: Readonly<Record<string, string>>,
  options: Options,
): Promise<OAuthCredential> {
  const url = serverUrl(config, "tokenUrl");
  const form = new URLSearchParams({ ...grant, client_id: config.clientId });
  if (config.clientSecret) form.set("client_secret", config.clientSecret);

  const { provider, now = Date.now } = options;
  const failure = (kind: GatewayErrorKind, reason: string, status?: number): GatewayError => {
    const task = provider ? `Refreshing the login to "${provider}"` : "The login";
    const advice = kind === "auth" ? " Log in again." : "";
    const message = `${task} failed at ${url.host}: ${oneLine(redact(reason, form), 300)}.${advice}`;
    return new GatewayError({ kind, provider, status, message });
  };

  const askedAt = now();
  const { status, body } = await post(url, form, options).catch((error: unknown) => {
    throw failure("transport", messageOf((isRecord(error) && error.cause) || error));
  });
  const tokens = status < 300 ? tokensIn(body, askedAt) : undefined;
  if (tokens) return tokens;

  const said = [body.error, body.error_description].filter((part) => typeof part === "string");
  throw failure(kindOf(status), said.join(": ") || `HTTP ${status} with no access token`, status);
}

async function post(url: URL, form: URLSearchParams, options: Options): Promise<Answer> {
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  const response = await (options.fetch ?? fetch)(url.href, {
    method: "POST",
    headers: { accept: "application/json", "content-type": "application/x-www-form-urlencoded" },
    body: form.toString(),
    // Following a redirect would hand the secrets to another address.
    redirect: "manual",
    signal: options.signal ? AbortSignal.any([options.signal, deadline]) : deadline,
  });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Error("the answer is larger than 1 MiB");
    chunks.push(chunk);
  }
  return { status: response.status, body: parseObject(Buffer.concat(chunks).toString()) };
}

function parseObject(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

function tokensIn(body: Record<string, unknown>, askedAt: number): OAuthCredential | undefined {
  const { access_token: accessToken, refresh_token: refreshToken } = body;
  if (typeof accessToken !== "string" || !accessToken) return undefined;
  // Some servers send the lifetime as a string.
  const seconds = Number(body.expires_in);
  return {
    type: "oauth",
    accessToken,
    ...(typeof refreshToken === "string" && refreshToken && { refreshToken }),
    ...(seconds > 0 && Number.isFinite(seconds) && { expiresAt: askedAt + seconds * 1000 }),
  };
}

function kindOf(status: number): GatewayErrorKind {
  if (status === 429) return "rate_limit";
  return status >= 500 || status === 408 ? "overload" : "auth";
}

function redact(text: string, form: URLSearchParams): string {
  const secrets = SECRET_FIELDS.flatMap((field) => form.get(field) || []);
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}
