import { streamOf } from "./http/event-stream.js";

/** What is used of an `IncomingMessage`, and of what Express adds to it. */
export interface NodeRequest {
  readonly method?: string | undefined;
  readonly url?: string | undefined;
  readonly originalUrl?: string | undefined;
  readonly headers: Readonly<Record<string, string | readonly string[] | undefined>>;
  readonly socket: object;
  readonly body?: unknown;
  readonly readableEnded: boolean;
  iterator(options: { destroyOnReturn: boolean }): AsyncIterator<Uint8Array>;
  resume(): unknown;
}

/** What is used of a `ServerResponse`. */
export interface NodeResponse {
  statusCode: number;
  readonly destroyed: boolean;
  setHeader(name: string, value: string | readonly string[]): unknown;
  write(chunk: Uint8Array): boolean;
  end(): unknown;
  destroy(): unknown;
  on(event: "close" | "drain", listener: () => void): unknown;
}

const SOURCE = Symbol("node request");

/**
 * Adapts a handler to `node:http` and Express, with or without a body parser before it.
 *
 * @example
 * ```ts
 * app.use("/api/sessions", toNodeListener(handler));
 * ```
 */
export function toNodeListener(
  handler: (request: Request) => Promise<Response>,
): (request: NodeRequest, response: NodeResponse) => void {
  return (incoming, outgoing) => {
    relay(handler, incoming, outgoing).catch(() => outgoing.destroy());
  };
}

/** The Node or Express request behind one that `authorize` is given, as for its `user`. */
export function nodeRequestOf(request: Request): NodeRequest | undefined {
  return (request as { [SOURCE]?: NodeRequest })[SOURCE];
}

async function relay(
  handler: (request: Request) => Promise<Response>,
  incoming: NodeRequest,
  outgoing: NodeResponse,
): Promise<void> {
  const left = new AbortController();
  outgoing.on("close", () => left.abort());
  if (outgoing.destroyed) left.abort();
  // Destroying a request that is refused halfway would take the answer down with the socket.
  const upload = incoming.iterator({ destroyOnReturn: false });
  const request = requestOf(incoming, upload, left.signal);
  const response = request
    ? await handler(request).catch(failed)
    : new Response(null, { status: 400 });
  void upload.return?.().then(() => incoming.resume());

  outgoing.statusCode = response.status;
  for (const [name, value] of response.headers) {
    outgoing.setHeader(name, name === "set-cookie" ? response.headers.getSetCookie() : value);
  }
  if (response.body) await pump(response.body, outgoing, left.signal);
  outgoing.end();
}

/** A session handler never rejects, but a host's own routes around it may. */
function failed(error: unknown): Response {
  console.error(error);
  return new Response(null, { status: 500 });
}

/** Nothing, if the host name or the method is one that a `Request` cannot have. */
function requestOf(
  incoming: NodeRequest,
  upload: AsyncIterator<Uint8Array>,
  signal: AbortSignal,
): Request | undefined {
  const { method = "GET", socket, originalUrl = incoming.url } = incoming;
  const headers = Object.entries(incoming.headers).flatMap(([name, values = []]) =>
    name.startsWith(":") ? [] : [values].flat().map((value): [string, string] => [name, value]),
  );
  const host = incoming.headers.host ?? incoming.headers[":authority"] ?? "localhost";
  const body = ["GET", "HEAD"].includes(method) ? null : bodyOf(incoming, upload);
  try {
    const { origin } = new URL(`${"encrypted" in socket ? "https" : "http"}://${host}`);
    const request = new Request(origin + originalUrl, {
      method,
      headers,
      body,
      signal,
      duplex: "half",
    });
    return Object.assign(request, { [SOURCE]: incoming });
  } catch {
    return undefined;
  }
}

function bodyOf(
  { body, readableEnded }: NodeRequest,
  upload: AsyncIterator<Uint8Array>,
): RequestInit["body"] {
  if (!readableEnded) return streamOf(upload);
  // A body parser has been here first.
  return typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
}

/** Reads on only when the socket has room, so a slow client holds one chunk and no more. */
async function pump(
  body: ReadableStream<Uint8Array>,
  outgoing: NodeResponse,
  left: AbortSignal,
): Promise<void> {
  const reader = body.getReader();
  let proceed = (): void => undefined;
  const cancel = (): void => {
    proceed();
    reader.cancel().catch(() => undefined);
  };
  outgoing.on("drain", () => proceed());
  left.addEventListener("abort", cancel);
  if (left.aborted) cancel();
  for (let chunk = await reader.read(); !chunk.done && !left.aborted; chunk = await reader.read()) {
    if (outgoing.write(chunk.value)) continue;
    await new Promise<void>((resolve) => {
      proceed = resolve;
    });
  }
}
