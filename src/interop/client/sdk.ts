import type * as Client from "@modelcontextprotocol/client";
import type * as Stdio from "@modelcontextprotocol/client/stdio";
import { importPeer } from "../../internal/index.js";

/** The official client package. */
export type ClientSdk = typeof Client & typeof Stdio;

export function loadClientSdk(): Promise<ClientSdk> {
  return importPeer("Connecting to MCP servers", "@modelcontextprotocol/client", async () => ({
    ...(await import("@modelcontextprotocol/client")),
    ...(await import("@modelcontextprotocol/client/stdio")),
  }));
}
