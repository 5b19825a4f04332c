import type { Agent, ClientRequest, IncomingMessage } from "node:http";
import { builtinIfAny, codeOf, once } from "../../internal/index.js";
import { withLength } from "./pieces.js";
import type { Transport } from "./transport.js";

type Client = { readonly request: typeof import("node:http").request; readonly agent: Agent };

/** `timeout` closes an idle connection, before the five seconds after which many servers do. */
const POOL = { keepAlive: true, keepAliveMsecs: 60_000, timeout: 4000, maxFreeSockets: 1024 };

function client(id: "node:http" | "node:https"): Client {
  const { request, Agent } = builtinIfAny(id) as typeof import("node:http");
  return { request, agent: new Agent(POOL) };
}

// One pool for each protocol serves every instance. It holds no keys, and no idle socket keeps the
// process alive.
const plain = once(() => client("node:http"));
const secure = once(() => client("node:https"));

/** A transport on Node's own client. Undici takes as long to load as all else before a first token. */
export const nodeTransport: Transport = (asked, receiver) => {
  const { url, headers, body } = withLength(asked);
  const { request, agent } = url.protocol === "https:" ? secure() : plain();
  // Node copies its options four times, and a URL would double their number.
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const path = url.pathname + url.search;
  const options = { method: "POST", host, port: url.port, path, agent, headers };
  let outgoing: ClientRequest;
  let response: IncomingMessage | undefined;
  let isCancelled = false;

  function send(): void {
    outgoing = request(options).on("response", onResponse).on("error", onError);
    for (const piece of body) outgoing.write(piece);
    outgoing.end();
  }
  function onResponse(incoming: IncomingMessage): void {
    response = incoming;
    receiver.start(incoming.statusCode ?? 0, (name) => incoming.headers[name]?.toString());
    incoming.on("readable", drain).on("end", receiver.end).on("error", receiver.fail);
  }
  /** Servers send each event as an HTTP chunk. Reading joins those that arrived together. */
  function drain(): void {
    for (let bytes = response?.read(); bytes; bytes = response?.read()) receiver.data(bytes);
  }
  function onError(error: Error): void {
    drain();
    // A server may close a pooled connection just as it is reused. llama.cpp does after each stream.
    const wasClosed = ["ECONNRESET", "EPIPE"].includes(codeOf(error) ?? "");
    if (wasClosed && outgoing.reusedSocket && !response && !isCancelled) send();
    else receiver.fail(error);
  }

  send();
  return () => {
    isCancelled = true;
    // A whole response leaves its connection fit for the next request.
    if (!response?.complete) outgoing.destroy();
  };
};
