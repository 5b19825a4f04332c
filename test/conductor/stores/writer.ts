// A process that works on session "s" of a folder, one command a line.
import { createInterface } from "node:readline";
import type { SessionLock } from "../../../src/conductor/contract/transcript.js";
import { fileStore } from "../../../src/conductor/stores/file-store.js";
import { codeOf } from "../../../src/internal/index.js";

const store = fileStore(process.argv[2] as string);
let lock: SessionLock | undefined;

async function appendPairs(count: number) {
  for (let done = 0; done < count; ) {
    const at = (await store.read("s"))?.length ?? 0;
    const pair = [at, at + 1].map((index) => ({
      schema: "test",
      kind: "pair",
      index,
      pid: process.pid,
    }));
    try {
      await store.append("s", pair, at);
      done++;
    } catch (error) {
      if (codeOf(error) !== "conflict") throw error;
    }
  }
}

console.log("ready");
for await (const command of createInterface({ input: process.stdin })) {
  try {
    if (command === "acquire") lock = await store.acquire("s");
    else if (command === "release") await lock?.release();
    else await appendPairs(Number(command));
    console.log("ok");
  } catch (error) {
    console.log(codeOf(error) ?? error);
  }
}
