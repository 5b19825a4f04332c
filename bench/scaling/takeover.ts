// From killing the worker that runs a turn until a client sees another worker's first words.
// Run with: npx tsx --tsconfig tsconfig.dev.json bench/scaling/takeover.ts [leaseMs] [kills]
import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type ClusterSession, connectCluster } from "continuo/workers";
import { startPostgres } from "../../test/postgres/server.js";
import { HANG, startWorker, stopWorker } from "./workload.js";

const [leaseMs = 2000, kills = 9] = process.argv.slice(2).map(Number);
const LIMIT_MS = 5000;

/** The model's first words are its worker's pid. */
function nextOwner(session: ClusterSession): Promise<number> {
  return new Promise((resolve) => {
    const unsubscribe = session.subscribe((signal) => {
      if (signal.kind !== "text" || !signal.delta) return;
      unsubscribe();
      resolve(Number(signal.delta));
    });
  });
}

const server = await startPostgres({ fsync: true });
const workers = new Map<number | undefined, ChildProcess>();
try {
  await using cluster = await connectCluster({
    connection: server.url,
    leaseMs,
    maxAttempts: 1000,
  });
  const session = await cluster.open("takeover");
  let owner = nextOwner(session);
  await session.submit(HANG);

  const times: number[] = [];
  while (times.length < kills) {
    while (workers.size < 3) {
      const worker = await startWorker(server.url, leaseMs);
      workers.set(worker.pid, worker);
    }
    const victim = workers.get(await owner) as ChildProcess;
    // At any point between two renewals.
    await sleep(Math.random() * leaseMs);
    owner = nextOwner(session);
    const killedAt = performance.now();
    workers.delete(victim.pid);
    await Promise.all([stopWorker(victim, "SIGKILL"), owner]);
    times.push(Math.round(performance.now() - killedAt));
  }

  times.sort((a, b) => a - b);
  const [median, worst = Infinity] = [times[kills >> 1], times.at(-1)];
  console.log(`Takeover with a lease of ${leaseMs} ms, over ${kills} kills:`);
  console.log(`least ${times[0]} ms, median ${median} ms, most ${worst} ms (limit ${LIMIT_MS} ms)`);
  if (worst >= LIMIT_MS) process.exitCode = 1;
} finally {
  await Promise.all([...workers.values()].map((worker) => stopWorker(worker, "SIGTERM")));
  await server.remove();
}
