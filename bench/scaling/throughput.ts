// Turns per second, and what a turn costs the database, with a model that takes no time. Linux only.
// Run with: npx tsx --tsconfig tsconfig.dev.json bench/scaling/throughput.ts [sessions] [turns] [workers]
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { postgresStore } from "continuo/postgres";
import { connectCluster } from "continuo/workers";
import pg from "pg";
import { startPostgres } from "../../test/postgres/server.js";
import { benchSession, startWorker, stopWorker } from "./workload.js";

const [sessions = 100, turns = 5, workerCount = 2] = process.argv.slice(2).map(Number);
const MS_PER_TICK = 10;

type Client = { submit(input: string): Promise<unknown>; whenIdle(): Promise<{ fault?: unknown }> };

/** Every session takes its turns one after another, as a person would. Gives the seconds. */
async function converse(open: (sessionId: string) => Promise<Client>): Promise<number> {
  const clients = await Promise.all(
    Array.from({ length: sessions }, () => open(crypto.randomUUID())),
  );
  const started = performance.now();
  await Promise.all(
    clients.map(async (client) => {
      for (let turn = 0; turn < turns; turn++) {
        await client.submit(`Turn ${turn}`);
        const { fault } = await client.whenIdle();
        if (fault) throw new Error(`A turn failed: ${JSON.stringify(fault)}`);
      }
    }),
  );
  return (performance.now() - started) / 1000;
}

async function onStore(url: string, calls: number): Promise<number> {
  const pool = new pg.Pool({ connectionString: url });
  const store = postgresStore(pool);
  return converse(async () => benchSession(calls, store)).finally(() => pool.end());
}

async function onWorkers(url: string, calls: number): Promise<number> {
  const starting = Array.from({ length: workerCount }, () => startWorker(url, 30_000, calls));
  const workers = await Promise.all(starting);
  await using cluster = await connectCluster({ connection: url });
  return await converse(cluster.open).finally(() =>
    Promise.all(workers.map((worker) => stopWorker(worker, "SIGTERM"))),
  );
}

/** A connection's counters and CPU time are booked when it ends, so this waits for all others to. */
async function counters(client: pg.Client) {
  const others = "SELECT FROM pg_stat_activity WHERE backend_type = 'client backend'";
  do await sleep(100);
  while ((await client.query(others)).rowCount !== 1);
  const { rows } = await client.query(`
    SELECT pg_current_xact_id()::text::float AS writes, xact_commit::float AS statements,
      (tup_inserted + tup_updated + tup_deleted)::float AS rows,
      (pg_current_wal_lsn() - '0/0')::float AS wal,
      split_part(pg_read_file('postmaster.pid'), E'\\n', 1) AS pid
    FROM pg_stat_database WHERE datname = current_database()`);
  const [user, system] = readFileSync(`/proc/${rows[0].pid}/stat`, "utf8").split(" ").slice(15, 17);
  return { ...rows[0], cpu: (Number(user) + Number(system)) * MS_PER_TICK };
}

const server = await startPostgres({ fsync: true });
const client = new pg.Client(server.url);
try {
  await client.connect();
  await using migrated = await connectCluster({ connection: server.url });
  await migrated.store.list();
  await migrated.close();

  const results = [];
  for (const [name, run] of Object.entries({ store: onStore, workers: onWorkers })) {
    for (const calls of [0, 3]) {
      const before = await counters(client);
      const seconds = await run(server.url, calls);
      const after = await counters(client);
      const perTurn = (key: string, unit = 1): number =>
        Number(((after[key] - before[key]) / unit / sessions / turns).toFixed(1));
      results.push({
        on: name,
        calls,
        "turns/s": Math.round((sessions * turns) / seconds),
        transactions: perTurn("statements"),
        "that write": perTurn("writes"),
        "rows written": perTurn("rows"),
        "WAL KB": perTurn("wal", 1000),
        "database CPU ms": perTurn("cpu"),
      });
    }
  }
  console.log(
    `${sessions} sessions of ${turns} turns, ${workerCount} workers. Costs are per turn.`,
  );
  console.table(results);
} finally {
  await client.end();
  await server.remove();
}
