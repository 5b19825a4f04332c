import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { McpHttpOptions } from "../contract.js";
import { isLoopback } from "../loopback.js";
import { McpError } from "../mcp-error.js";

/** Why a request is turned away. */
export type Refusal = { readonly status: number; readonly message: string };

type Guard = (headers: IncomingHttpHeaders, isPreflight: boolean) => Refusal | undefined;

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function originOf(address: string): string {
  if (URL.canParse(address) && /^https?:/.test(address)) return new URL(address).origin;
  throw new McpError(
    "config",
    `allowedOrigins takes addresses such as https://app.example.com, not "${address}".`,
  );
}

/** Decides who may call. Throws if the settings would leave the tools open to a network. */
export function httpGuard(options: McpHttpOptions): Guard {
  const { host = "127.0.0.1", token, allowedHosts = [] } = options;
  const origins = (options.allowedOrigins ?? []).map(originOf);
  // An unset variable must not silently turn the check off.
  if ("token" in options && !token?.trim()) throw new McpError("config", "http.token is empty.");
  if (!isLoopback(host) && !token) {
    throw new McpError(
      "config",
      `Serving on "${host}" lets other machines run these tools. Set http.token.`,
    );
  }
  const isOwnName = (name: string): boolean =>
    !isLoopback(host) ||
    isLoopback(name) ||
    allowedHosts.some((each) => each.toLowerCase() === name);

  return ({ host: named = "", origin, authorization = "" }, isPreflight) => {
    // A page whose own name has been pointed at loopback still sends that name.
    if (!isOwnName(named.toLowerCase().replace(/:\d+$/, ""))) {
      return { status: 403, message: "This host name is not in allowedHosts." };
    }
    if (origin !== undefined && !origins.includes(origin)) {
      return { status: 403, message: "This origin is not in allowedOrigins." };
    }
    if (!token || isPreflight) return undefined;
    const given = /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? "";
    if (timingSafeEqual(digest(given), digest(token))) return undefined;
    return { status: 401, message: "The bearer token is missing or wrong." };
  };
}
