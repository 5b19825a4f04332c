/**
 * Holds streaming clients on loopback, each on a session of its own, checks that every one gets its
 * whole reply, and reports the server's memory. Then it floods clients that never read.
 *
 *   npx tsx bench/server/load.ts [clients, default 1000]
 */
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { fileURLToPath } from "node:url";
import { connect, type RemoteSession, type RemoteView } from "continuo/view";
import { FLOOD_CHUNKS, FLOOD_LINE, WORDS } from "./workload.js";

const CLIENTS = Number(process.argv[2] ?? 1000);
const STALLED = 20;
const REPLY = WORDS.join("");

const server = fork(fileURLToPath(new URL("load-server.ts", import.meta.url)), {
  execArgv: [...process.execArgv, "--expose-gc"],
});
const [{ port }] = await once(server, "message");
const base = `http://127.0.0.1:${port}`;

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`.padStart(9);

async function report(label: string): Promise<void> {
  server.send("measure");
  const [{ heapUsed, external, rss, peakRss }] = await once(server, "message");
  const live = megabytes(heapUsed + external);
  console.log(
    `${label.padEnd(44)} live ${live}   RSS ${megabytes(rss)}   peak RSS ${megabytes(peakRss)}`,
  );
}

function until(session: RemoteSession, isWanted: (view: RemoteView) => boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    const check = (): void => {
      const view = session.getSnapshot();
      if (view.connectionError) reject(view.connectionError);
      else if (isWanted(view)) resolve();
    };
    session.subscribe(check);
    check();
  });
}

await report("No client");
const sessions = Array.from({ length: CLIENTS }, (_, index) => connect(`${base}/s${index}`));
const all = (isWanted: (view: RemoteView) => boolean): Promise<unknown> =>
  Promise.all(sessions.map((session) => until(session, isWanted)));

await all(({ ready }) => ready);
await report(`${CLIENTS} sessions, each with a client`);

await Promise.all(sessions.map((session) => session.submit("Go")));
await all(({ live: [row] }) => row?.kind === "assistant" && row.text.length >= REPLY.length);
await report(`All mid-reply, ${WORDS.length} deltas each`);
for (const { live } of sessions.map((session) => session.getSnapshot())) {
  assert.equal(live[0]?.kind === "assistant" && live[0].text, REPLY);
}

server.send("finish");
await all(({ rows, busy }) => rows.length === 2 && !busy);
await report("All answered in full");

await Promise.all(
  Array.from({ length: STALLED }, () => once(get(`${base}/flood/signals`), "response")),
);
const watcher = connect(`${base}/flood`);
await watcher.submit("Go");
await until(watcher, ({ rows, busy }) => rows.length === 3 && !busy);
await report(
  `${(FLOOD_CHUNKS * FLOOD_LINE.length) / 1e6} MB of events past ${STALLED} stalled clients`,
);
process.exit();
