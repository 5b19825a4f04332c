/**
 * `config`: a bad setting or name. `unavailable`: nothing was sent. `rejected`: the server said no.
 * `lost`, `timeout` and `aborted`: the request may have taken effect.
 */
export type McpErrorCode =
  | "config"
  | "unavailable"
  | "needs_login"
  | "login_failed"
  | "rejected"
  | "lost"
  | "timeout"
  | "aborted";

/** A failure to configure, reach or use an MCP server. */
export class McpError extends Error {
  override readonly name = "McpError";
  readonly code: McpErrorCode;

  constructor(code: McpErrorCode, message: string, options?: { readonly cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
