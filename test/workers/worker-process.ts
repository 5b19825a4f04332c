// A worker for the test that kills workers. It notes what it does in a file that outlives it.
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connectCluster } from "continuo/workers";
import { act, callAct, sessionsOf } from "./support.js";

const [connection = "", dir = "", leaseMs] = process.argv.slice(2);
const STEPS = 3;

function note(kind: string, what: string): void {
  appendFileSync(join(dir, "notes"), `${JSON.stringify({ kind, what, pid: process.pid })}\n`);
}

/** Stands still at a place for as long as the test keeps a file of that name. */
async function pass(place: string): Promise<void> {
  if (existsSync(join(dir, place))) note("held", place);
  while (existsSync(join(dir, place))) await sleep(20);
  await sleep(Math.random() * 20);
}

const tool = act(async (label) => {
  await pass(`${label}.before`);
  note("effect", label);
  await pass(`${label}.after`);
});
const create = sessionsOf(
  async (prompt, step) => {
    await pass(`${prompt}.${step}.model`);
    return step < STEPS ? callAct(`${prompt}.${step}`) : `re: ${prompt}`;
  },
  { tools: [tool] },
);

const cluster = await connectCluster({ connection, leaseMs: Number(leaseMs), maxAttempts: 50 });
await cluster.work({
  concurrency: 20,
  session(sessionId, store) {
    const session = create(sessionId, store);
    session.subscribe((signal) => signal.kind === "persisted" && note("stored", signal.entryId));
    return session;
  },
});
process.once("SIGTERM", () => cluster.close());
console.log("ready");
