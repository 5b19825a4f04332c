import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** A loopback server for the running test, and the requests that it has had. */
export async function serve(listener: RequestListener) {
  const requests: IncomingMessage[] = [];
  const server = createServer(listener).on("request", (request) => requests.push(request));
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

/** Answers every request alike. */
export function answer(body: string | Buffer, headers: Record<string, string> = {}, status = 200) {
  return serve((_, response) => response.writeHead(status, headers).end(body));
}
