import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { defineTool } from "continuo";
import { createConductor, type SessionConductor, type TranscriptStore } from "continuo/conductor";
import { scriptedModel } from "continuo/testing";

/** A turn of this prompt stands still after its first words, on whichever worker has it. */
export const HANG = "Hang.";

const tool = defineTool({
  name: "act",
  description: "Has a side effect, and prints 1 KB.",
  parameters: { type: "object" },
  execute: () => Buffer.from(crypto.getRandomValues(new Uint8Array(768))).toString("base64"),
});

/** Each turn makes `calls` side-effecting calls, one a step, and answers. The model takes no time. */
export function benchSession(calls: number, store: TranscriptStore): SessionConductor {
  const invokeModel = scriptedModel(({ conversation: { messages } }) => {
    const prompt = messages.findLastIndex(({ role }) => role === "user");
    if (messages[prompt]?.content === HANG)
      return { text: `${process.pid}`, until: new Promise(() => {}) };
    return messages.length - prompt <= 2 * calls ? { toolCalls: [{ name: "act" }] } : "Done.";
  });
  return createConductor({ modelId: "test/fake", tools: [tool] }, { store, invokeModel });
}

export async function startWorker(url: string, leaseMs: number, calls = 0): Promise<ChildProcess> {
  const worker = fork(new URL("worker.ts", import.meta.url), [url, `${leaseMs}`, `${calls}`]);
  await once(worker, "message");
  return worker;
}

export async function stopWorker(worker: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  worker.kill(signal);
  await once(worker, "exit");
}
