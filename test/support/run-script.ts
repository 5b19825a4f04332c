import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";

/** Starts a TypeScript file in a process of its own, where `continuo` means this checkout's source. */
export function spawnScript(
  file: string,
  args: readonly string[] = [],
  env: Record<string, string | undefined> = {},
): ChildProcessWithoutNullStreams {
  return spawn(process.execPath, ["--import", "tsx", file, ...args], {
    env: { PATH: process.env.PATH, TSX_TSCONFIG_PATH: resolve("tsconfig.dev.json"), ...env },
  });
}

/** Runs a TypeScript file to its end. */
export async function runScript(...script: Parameters<typeof spawnScript>) {
  const child = spawnScript(...script);
  child.stdin.end();
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { stdout, stderr, exitCode: child.exitCode };
}
