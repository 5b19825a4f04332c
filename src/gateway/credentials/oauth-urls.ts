import { GatewayError } from "../gateway-error.js";
import type { OAuthConfig } from "./contract.js";

const LOOPBACK = ["127.0.0.1", "[::1]", "localhost"];

/** An address of the authorization server. Secrets travel in the clear only within this machine. */
export function serverUrl(config: OAuthConfig, field: "authorizationUrl" | "tokenUrl"): URL {
  const url = parse(config[field]);
  if (url && (url.protocol === "https:" || isLocal(url))) return url;
  throw invalid(field, config[field], "an https: address");
}

/** Where the browser is sent back to. */
export function redirectUrl({ redirectUri = "http://127.0.0.1/callback" }: OAuthConfig): URL {
  const url = parse(redirectUri);
  if (url && isLocal(url)) return url;
  throw invalid("redirectUri", redirectUri, `an http: address on ${LOOPBACK.join(" or ")}`);
}

function parse(address: string): URL | undefined {
  return URL.canParse(address) ? new URL(address) : undefined;
}

function isLocal(url: URL): boolean {
  return url.protocol === "http:" && LOOPBACK.includes(url.hostname);
}

function invalid(field: string, value: string, wanted: string): GatewayError {
  const message = `The OAuth ${field} must be ${wanted}, not ${JSON.stringify(value)}.`;
  return new GatewayError({ kind: "config", message });
}
