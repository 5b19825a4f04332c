/** The process that `load.ts` measures: real conductors behind the handler, with a paced fake model. */
import { createServer } from "node:http";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { createConductor, defineTool } from "continuo";
import type { InvokeModel } from "continuo/runtime";
import { createSessionHandler, toNodeListener } from "continuo/server";
import { scriptedModel } from "continuo/testing";
import { FLOOD_CHUNKS, FLOOD_LINE, WORDS } from "./workload.js";

let finish = (): void => undefined;
const finished = new Promise<void>((resolve) => {
  finish = resolve;
});

const flood = defineTool({
  name: "flood",
  description: "Prints a great deal, of which the session keeps nothing.",
  parameters: { type: "object" },
  async execute(_args, { progress }) {
    for (let chunk = 0; chunk < FLOOD_CHUNKS; chunk++) {
      progress(FLOOD_LINE);
      await setImmediate();
    }
    return "Done.";
  },
});

function modelFor(sessionId: string): InvokeModel {
  if (sessionId === "flood") return scriptedModel([{ toolCalls: [{ name: "flood" }] }, "Done."]);
  const model = scriptedModel([{ text: WORDS, until: finished }]);
  return async function* (...request) {
    for await (const emission of model(...request)) {
      await sleep(50);
      yield emission;
    }
  };
}

const handler = createSessionHandler({
  authorize: () => true,
  open: (sessionId) =>
    createConductor(
      { modelId: "test/fake", sessionId, tools: [flood] },
      { invokeModel: modelFor(sessionId) },
    ),
});
const server = createServer(toNodeListener(handler));
server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () =>
  process.send?.(server.address()),
);

process.on("disconnect", () => process.exit());
process.on("message", async (message) => {
  if (message === "finish") return finish();
  // Buffers are freed a moment after the collection that finds them dead.
  globalThis.gc?.();
  await sleep(100);
  globalThis.gc?.();
  process.send?.({ ...process.memoryUsage(), peakRss: process.resourceUsage().maxRSS * 1024 });
});
