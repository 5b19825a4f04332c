export {
  fromMcpSchema,
  loadMcpConfig,
  McpError,
  type McpServerConfig,
  type McpServerStatus,
  type McpServers,
  parseMcpServers,
  toMcpTool,
} from "../interop/index.js";
export { MCPClient } from "./mcp/client.js";
export { MCPClientPool, MCPServer } from "./mcp/starters.js";
