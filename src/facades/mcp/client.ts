import {
  type ConnectMcpOptions,
  connectMcp,
  McpError,
  type McpFleet,
  type McpPrompt,
  type McpPromptMessage,
  type McpRequestOptions,
  type McpResource,
  type McpResourceContent,
  type McpServerConfig,
  type McpServerStatus,
} from "../../interop/index.js";
import type { AgentTool, ToolOutcome } from "../../runtime/index.js";

/**
 * A connection to one MCP server.
 *
 * @example
 * const docs = await MCPClient.connect("docs", { url: "https://example.com/mcp" });
 * const { content } = await docs.callTool("search", { query: "retries" });
 */
export class MCPClient implements AsyncDisposable {
  readonly name: string;
  /** The pool of one behind it, for `attach`, `subscribe` and `login`. */
  readonly pool: McpFleet;

  private constructor(name: string, pool: McpFleet) {
    this.name = name;
    this.pool = pool;
  }

  /** Rejects if the server cannot be reached. One that wants a login shows that in `status()`. */
  static async connect(
    name: string,
    config: McpServerConfig,
    options?: ConnectMcpOptions,
  ): Promise<MCPClient> {
    const client = new MCPClient(name, await connectMcp({ [name]: config }, options));
    const { state, error, stderr } = client.status();
    if (state !== "failed") return client;
    await client.close();
    throw new McpError("unavailable", [error, stderr].join("\n").trim());
  }

  status(): McpServerStatus {
    return this.pool.status()[0] as McpServerStatus;
  }

  tools(): AgentTool[] {
    return this.pool.tools();
  }

  /** Calls a tool by the server's own name for it. */
  callTool(
    name: string,
    args?: Readonly<Record<string, unknown>>,
    options?: McpRequestOptions,
  ): Promise<ToolOutcome> {
    return this.pool.callTool(this.name, name, args, options);
  }

  resources(options?: McpRequestOptions): Promise<McpResource[]> {
    return this.pool.resources(this.name, options);
  }

  readResource(uri: string, options?: McpRequestOptions): Promise<McpResourceContent[]> {
    return this.pool.readResource(this.name, uri, options);
  }

  prompts(options?: McpRequestOptions): Promise<McpPrompt[]> {
    return this.pool.prompts(this.name, options);
  }

  getPrompt(
    name: string,
    args?: Readonly<Record<string, string>>,
    options?: McpRequestOptions,
  ): Promise<McpPromptMessage[]> {
    return this.pool.getPrompt(this.name, name, args, options);
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
