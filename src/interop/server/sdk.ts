import type * as Server from "@modelcontextprotocol/server";
import type * as Stdio from "@modelcontextprotocol/server/stdio";
import { importPeer } from "../../internal/index.js";

/** The official server package. */
export type ServerSdk = typeof Server & typeof Stdio;

export function loadServerSdk(): Promise<ServerSdk> {
  return importPeer("Serving tools over MCP", "@modelcontextprotocol/server", async () => ({
    ...(await import("@modelcontextprotocol/server")),
    ...(await import("@modelcontextprotocol/server/stdio")),
  }));
}
