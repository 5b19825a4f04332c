// Shows where a turn's time and money went. The model is scripted, so no key is needed.
import { setTimeout as delay } from "node:timers/promises";
import { createConductor, toolBox } from "continuo";
import { mockProvider, type Reply } from "continuo/testing";
import { consoleSink, createRecorder, traceSession } from "continuo/tracing";

const replies: Reply[] = [
  { error: { message: "Overloaded", kind: "overload" } },
  { toolCalls: [{ name: "ls" }], usage: { input: 2100, output: 40 } },
  { text: "That is the project.", usage: { input: 300, cacheRead: 2100, output: 120 } },
];
await using provider = await mockProvider((_request, index) => delay(150, replies[index] ?? ""));

const session = createConductor({
  modelId: "anthropic/claude-sonnet-5",
  tools: toolBox("read-only"),
  providers: { anthropic: { baseUrl: provider.baseUrl, apiKey: "scripted" } },
});
const recorder = createRecorder({ sinks: [consoleSink({ log: console.log })] });
traceSession(session, recorder);

await session.submit("What is in this folder?");
await recorder.flush();
console.log(`\nThe session spent $${session.stats().cost.toFixed(4)}.`);
await session.dispose();
