import { connectMcp, type McpFleet, type McpServerHandle, serveMcp } from "../../interop/index.js";

/** Connections to many MCP servers. */
export type MCPClientPool = McpFleet;

/**
 * Connects to many MCP servers at once.
 *
 * @example
 * const pool = await MCPClientPool.connect(await loadMcpConfig());
 */
export const MCPClientPool: { readonly connect: typeof connectMcp } = { connect: connectMcp };

/** A running MCP server. */
export type MCPServer = McpServerHandle;

/**
 * Publishes tools over stdio or HTTP.
 *
 * @example
 * const server = await MCPServer.start({ tools: [weather], http: { port: 3000 } });
 */
export const MCPServer: { readonly start: typeof serveMcp } = { start: serveMcp };
