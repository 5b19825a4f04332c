import type { Server } from "@modelcontextprotocol/server";
import type { Listener, Publisher } from "./publisher.js";
import { ToolSession } from "./tool-session.js";

/** Serves the one client at the other end of stdin and stdout. `onEnd` fires when it has gone. */
export function listenOnStdio(publisher: Publisher, onEnd: () => void): Listener {
  const { sdk, options } = publisher;
  const session = new ToolSession(options);
  const transport = new sdk.StdioServerTransport();
  let server: Server | undefined;
  const create = (): Server => {
    server = publisher.serverFor(session);
    return server;
  };
  const handle = sdk.serveStdio(create, { transport, onerror: options.onError });
  const { onclose } = transport;
  transport.onclose = (): void => {
    onclose?.();
    onEnd();
  };
  return {
    toolsChanged: () => void server?.sendToolListChanged().catch(() => {}),
    stop: async () => void (await Promise.all([handle.close(), session.end()])),
  };
}
