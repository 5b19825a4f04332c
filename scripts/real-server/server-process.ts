import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";

const START_LIMIT_MS = 120_000;
const STOP_GRACE_MS = 5000;
const LOG_TAIL = 4000;

export type Launch = {
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Answers 200 once the server is ready. */
  readonly healthUrl: string;
  /** What to do if the command does not exist. */
  readonly installHint: string;
};

/** A loopback port that was free a moment ago. */
export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function isHealthy(url: string): Promise<boolean> {
  const response = await fetch(url, { signal: AbortSignal.timeout(2000) }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}

/** Starts a server and waits until it is ready. Resolves to the function that ends it. */
export async function launch(server: Launch): Promise<() => Promise<void>> {
  const { command, args, env, healthUrl, installHint } = server;
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  await once(child, "spawn").catch((cause: unknown) => {
    throw new Error(`Cannot run ${command}. ${installHint}`, { cause });
  });
  const exited = once(child, "exit");
  let log = "";
  for (const output of [child.stdout, child.stderr]) {
    output.on("data", (chunk) => {
      log = (log + chunk).slice(-LOG_TAIL);
    });
  }

  async function stop(): Promise<void> {
    // Asked politely first, so that it ends the processes that it started.
    child.kill();
    const force = setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS);
    await exited;
    clearTimeout(force);
  }

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isHealthy(healthUrl))) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      await stop();
      throw new Error(`${command} did not become ready. Its last output:\n${log}`);
    }
    await delay(50);
  }
  return stop;
}
