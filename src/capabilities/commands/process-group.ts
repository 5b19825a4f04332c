import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

/** Well inside the second that the runtime gives an aborted tool. */
const GRACE_MS = 400;
const GRACE_POLL_MS = 20;
const STRAY_POLL_MS = 1000;

/** Whether the group had a member to signal. Signal 0 only asks. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

function endWindowsTree(root: number): Promise<void> {
  const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  return new Promise((resolve) => {
    execFile(taskkill, ["/pid", String(root), "/t", "/f"], { windowsHide: true }, () => resolve());
  });
}

/** Asks a process and all that it started to end, and forces whatever is left after a grace. */
export async function endGroup(leader: number): Promise<void> {
  if (process.platform === "win32") return endWindowsTree(leader);
  const deadline = performance.now() + GRACE_MS;
  signalGroup(leader, "SIGTERM");
  while (performance.now() < deadline) {
    if (!signalGroup(leader, 0)) return;
    await delay(GRACE_POLL_MS);
  }
  signalGroup(leader, "SIGKILL");
}

/** Ends what a finished command left in the background, should `signal` abort while it lives. */
export function watchStrays(leader: number, signal: AbortSignal): void {
  if (process.platform === "win32" || !signalGroup(leader, 0)) return;
  const end = (): void => {
    forget();
    void endGroup(leader);
  };
  const forget = (): void => {
    clearInterval(watch);
    signal.removeEventListener("abort", end);
  };
  // An empty group's id can be given to a stranger, so it must not be kept.
  const watch = setInterval(() => signalGroup(leader, 0) || forget(), STRAY_POLL_MS).unref();
  signal.addEventListener("abort", end);
}
