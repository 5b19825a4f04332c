import type {
  McpHttpHandler,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Refusal } from "./http-guard.js";
import type { Publisher } from "./publisher.js";
import { ToolSession } from "./tool-session.js";

/** Clients often leave without a word, so past this many the one unheard from longest is ended. */
const MAX_SESSIONS = 256;

type Client = {
  readonly server: Server;
  readonly transport: WebStandardStreamableHTTPServerTransport;
  readonly tools: ToolSession;
};

export function refuse({ status, message }: Refusal): Response {
  const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json(
    { jsonrpc: "2.0", id: null, error: { code: -32000, message } },
    { status, headers },
  );
}

/** Answers HTTP requests: by session under the 2025 protocols, and with none under the 2026 one. */
export class HttpSessions {
  readonly #clients = new Map<string, Client>();
  readonly #shared: ToolSession;
  readonly #modern: McpHttpHandler;

  constructor(private readonly publisher: Publisher) {
    const { sdk, options } = publisher;
    this.#shared = new ToolSession(options);
    this.#modern = sdk.createMcpHandler(() => publisher.serverFor(this.#shared), {
      legacy: "reject",
      onerror: options.onError,
    });
  }

  async answer(request: Request): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id === null) {
      const isLegacy = await this.publisher.sdk.isLegacyRequest(request);
      return isLegacy ? this.#welcome(request) : this.#modern.fetch(request);
    }
    const client = this.#clients.get(id);
    if (!client)
      return refuse({ status: 404, message: "This session has ended. Initialize again." });
    this.#clients.delete(id);
    this.#clients.set(id, client);
    return client.transport.handleRequest(request);
  }

  toolsChanged(): void {
    this.#modern.notify.toolsChanged();
    for (const { server } of this.#clients.values()) server.sendToolListChanged().catch(() => {});
  }

  async end(): Promise<void> {
    const clients = [...this.#clients.values()].map((client) => this.#dismiss(client));
    await Promise.all([...clients, this.#modern.close(), this.#shared.end()]);
  }

  async #welcome(request: Request): Promise<Response> {
    const tools = new ToolSession(this.publisher.options);
    const transport = new this.publisher.sdk.WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => tools.id,
      onsessioninitialized: (id) => {
        const [oldest] = this.#clients.values();
        if (oldest && this.#clients.size >= MAX_SESSIONS) void this.#dismiss(oldest);
        this.#clients.set(id, client);
      },
      onsessionclosed: () => {
        this.#clients.delete(tools.id);
        return tools.end();
      },
    });
    const client: Client = { server: this.publisher.serverFor(tools), transport, tools };
    await client.server.connect(transport);
    return transport.handleRequest(request);
  }

  async #dismiss({ server, tools }: Client): Promise<void> {
    this.#clients.delete(tools.id);
    await Promise.all([server.close(), tools.end()]);
  }
}
