import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { viewStore } from "continuo/view";
import { connectCluster } from "continuo/workers";
import { expect, it, onTestFinished } from "vitest";
import { OUTCOME_UNKNOWN, textOf } from "../../src/internal/index.js";
import { eventually, usePostgres } from "../postgres/support.js";
import { spawnScript } from "../support/run-script.js";
import { tempDir } from "../support/temp-dir.js";
import { storedBranch } from "./support.js";

const LEASE_MS = 2000;
const [WAVES, PER_WAVE] = [5, 40];
const database = usePostgres();

type Note = { kind: "held" | "effect" | "stored"; what: string; pid: number };

it("finishes 200 sessions through kills, a freeze and a database crash, losing and repeating nothing", {
  timeout: 400_000,
}, async () => {
  const [server, dir] = [database.server(), tempDir()];
  writeFileSync(join(dir, "notes"), "");
  const notes = (kind: Note["kind"]) =>
    readFileSync(join(dir, "notes"), "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line): Note => JSON.parse(line))
      .filter((note) => note.kind === kind);

  const workers = new Map<number | undefined, ChildProcess>();
  let stderr = "";
  async function startWorker() {
    const worker = spawnScript("test/workers/worker-process.ts", [server.url, dir, `${LEASE_MS}`]);
    onTestFinished(() => void worker.kill("SIGKILL"));
    workers.set(worker.pid, worker);
    worker.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    await Promise.race([once(worker.stdout, "data"), once(worker, "close")]);
    expect(stderr).toBe("");
  }
  const [web] = await Promise.all([
    connectCluster({ connection: server.url, leaseMs: LEASE_MS, maxAttempts: 50 }),
    ...[1, 2, 3].map(startWorker),
  ]);
  onTestFinished(() => web.close());
  const ids = Array.from({ length: WAVES * PER_WAVE }, (_, n) => `s${n}`);
  const sessions = await Promise.all(ids.map(web.open));
  const views = sessions.map((session) => viewStore(session));
  for (const view of views) view.subscribe(() => undefined);

  /**
   * Starts the next sessions and strikes the worker that holds the first of them at `place`. The
   * others, and those of earlier waves, are wherever they happen to be.
   */
  let next = 0;
  async function wave(
    place: string,
    strike: (victim: ChildProcess, letGo: () => void, held: number) => Promise<unknown>,
  ) {
    const held = next;
    const name = `s${held}a.1.${place}`;
    next += PER_WAVE;
    writeFileSync(join(dir, name), "");
    const submitted = sessions.slice(held, next).map(async (session, n) => {
      // As a client would, until it is told that the input is stored.
      for (const input of [`s${held + n}a`, `s${held + n}b`]) {
        await eventually(() => session.submit(input, { requestId: input }));
      }
    });
    const holder = () => notes("held").findLast(({ what }) => what === name)?.pid;
    await eventually(() => expect(holder()).toBeDefined());
    await strike(workers.get(holder()) as ChildProcess, () => rmSync(join(dir, name)), held);
    await Promise.all(submitted);
  }
  async function kill(victim: ChildProcess, letGo: () => void) {
    victim.kill("SIGKILL");
    await once(victim, "exit");
    workers.delete(victim.pid);
    letGo();
    await startWorker();
  }

  await wave("after", kill);
  await wave("model", kill);
  await wave("model", async (victim, letGo, held) => {
    victim.kill("SIGSTOP");
    letGo();
    await sessions[held]?.whenIdle();
    // It wakes with the model's reply in hand, and a call to make that another worker has made.
    victim.kill("SIGCONT");
  });
  await wave("after", async (_, letGo) => {
    await server.crash();
    letGo();
    await server.start();
  });
  await wave("before", kill);
  const states = await Promise.all(sessions.map((session) => session.whenIdle()));
  const exits = await Promise.all(
    [...workers.values()].map((worker) => {
      worker.kill("SIGTERM");
      return once(worker, "exit");
    }),
  );

  expect({ exits, stderr }).toEqual({ exits: Array(3).fill([0, null]), stderr: "" });
  expect(states.filter(({ phase }) => phase !== "idle")).toEqual([]);
  const effects = notes("effect").map(({ what }) => what);
  const happened = new Set(effects);
  expect(effects).toHaveLength(happened.size);

  const [entryIds, unknown] = [new Set<string>(), [] as string[]];
  for (const [n, id] of ids.entries()) {
    const branch = await storedBranch(web.store, id);
    for (const entry of branch) entryIds.add(entry.id);
    const texts = branch.map(({ content }) => textOf(content));
    const expected = [`${id}a`, `${id}b`].flatMap((input, turn) => [
      input,
      ...[0, 1, 2].flatMap((step) => {
        const label = `${input}.${step}`;
        if (texts[turn * 8 + step * 2 + 2] !== OUTCOME_UNKNOWN)
          return ["", happened.has(label) ? "ok" : "no effect"];
        unknown.push(label);
        return ["", OUTCOME_UNKNOWN];
      }),
      `re: ${input}`,
    ]);
    expect(texts).toEqual(expected);

    const fresh = await web.open(id);
    const { rows, live, busy } = viewStore(fresh).getSnapshot();
    expect(rows.length).toBeGreaterThan(6);
    expect(views[n]?.getSnapshot()).toMatchObject({ rows, live, busy });
    await fresh.dispose();
  }
  expect(notes("stored").filter(({ what }) => !entryIds.has(what))).toEqual([]);
  // The first kill came after a call's effect, and the last before it. Neither call ran again.
  expect(unknown).toEqual(expect.arrayContaining(["s0a.1", "s160a.1"]));
  expect([happened.has("s0a.1"), happened.has("s160a.1")]).toEqual([true, false]);
});
