import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { SessionToolContext } from "continuo/conductor";
import { expect, onTestFinished } from "vitest";
import type { AgentTool } from "../../../src/runtime/index.js";
import { tempDir } from "../../support/temp-dir.js";

/** Calls tools as one session would, and ends with the test. */
export function toolSession(overrides: Partial<SessionToolContext> = {}) {
  const cleanups: (() => void | Promise<void>)[] = [];
  const progress: string[] = [];
  const workspace = overrides.workspace ?? tempDir();
  const dispose = () => Promise.all(cleanups.splice(0).map((cleanup) => cleanup()));
  onTestFinished(async () => void (await dispose()));

  async function call(tool: AgentTool, args: unknown, forCall: Partial<SessionToolContext> = {}) {
    const outcome = await tool.execute(args, {
      callId: "call",
      sessionId: "session",
      idempotencyKey: "key",
      workspace,
      signal: new AbortController().signal,
      progress: (text) => progress.push(text),
      onDispose: (cleanup) => cleanups.push(cleanup),
      ...overrides,
      ...forCall,
    });
    const text = outcome.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    return { ...outcome, text };
  }
  return { call, dispose, progress, workspace };
}

/** A zombie counts as dead: in a container, nothing may be there to reap it. */
export function isAlive(pid: number): boolean {
  expect(pid).toBeGreaterThan(1);
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  const state = procState(pid) ?? spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout;
  return /^[^ZX]/.test(String(state ?? "").trim());
}

function procState(pid: number): string | undefined {
  try {
    return /^State:\s+(\w)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  } catch {
    return undefined;
  }
}

export function untilDead(pid: number) {
  return expect.poll(() => isAlive(pid), { timeout: 60_000 }).toBe(false);
}
