import { ConductorError } from "./conductor-error.js";
import type { ConductorFault } from "./contract/state.js";

/**
 * What this process is doing with the session. Parked, interrupted, failed and queued are facts of
 * the log instead, so that another process sees the same. The queue runs only while `working`.
 */
export type Lifecycle =
  | { readonly kind: "resting" }
  | { readonly kind: "working"; readonly work: Work }
  | { readonly kind: "switching"; readonly work?: Work; readonly done: Promise<void> }
  | { readonly kind: "disposing"; readonly work?: Work; readonly done: Promise<void> }
  | { readonly kind: "disposed"; readonly done: Promise<void> };

/** One piece of work under the lock. */
export type Work = {
  readonly kind: "turn" | "condense" | "fork";
  /**
   * `claiming`: its first write is out, and is taken back if another writer has the session.
   * `closing`: its outcome is decided, and only the last write remains.
   * `releasing`: it has ended, and the lock is being let go.
   */
  readonly stage: "claiming" | "running" | "closing" | "releasing";
  readonly stop?: Stop;
  /** Resolves when this work and the queue behind it have ended. */
  readonly done: Promise<void>;
};

export type Stop = { readonly when: "next_step" | "now"; readonly fault: ConductorFault };

export type LifecycleEvent =
  | { readonly type: "begin"; readonly kind: Work["kind"]; readonly done: Promise<void> }
  | { readonly type: "stage"; readonly stage: Work["stage"] }
  | ({ readonly type: "stop" } & Stop)
  | { readonly type: "switch" | "dispose"; readonly done: Promise<void> }
  | { readonly type: "end" | "switched" | "disposed" };

export function nextLifecycle(now: Lifecycle, event: LifecycleEvent): Lifecycle {
  const work = workOf(now);
  switch (event.type) {
    case "begin":
      return withWork(now, { kind: event.kind, stage: "claiming", done: event.done });
    case "stage":
      return work ? withWork(now, { ...work, stage: event.stage }) : now;
    case "stop":
      return work ? withWork(now, { ...work, stop: strongerStop(work.stop, event) }) : now;
    case "end":
      return withWork(now, undefined);
    case "switch":
      return isDisposed(now) ? now : { kind: "switching", work, done: event.done };
    case "switched":
      return now.kind === "switching" ? { kind: "resting" } : now;
    case "dispose":
      return isDisposed(now) ? now : { kind: "disposing", work, done: event.done };
    case "disposed":
      return now.kind === "disposing" ? { kind: "disposed", done: now.done } : now;
  }
}

function withWork(now: Lifecycle, work: Work | undefined): Lifecycle {
  if (now.kind === "disposed") return now;
  if (now.kind === "switching" || now.kind === "disposing") return { ...now, work };
  return work ? { kind: "working", work } : { kind: "resting" };
}

/** The first fault stands, unless a later one says that work is not stored, which matters most. */
function strongerStop(earlier: Stop | undefined, { when, fault }: Stop): Stop {
  if (!earlier) return { when, fault };
  // A lock goes with its folder, so a lost lock may turn out to be a vanished log.
  const isWorse =
    fault.kind === "persistence" &&
    (earlier.fault.kind !== "persistence" || fault.code === "vanished");
  return { when: earlier.when === "now" ? "now" : when, fault: isWorse ? fault : earlier.fault };
}

export function workOf(lifecycle: Lifecycle): Work | undefined {
  return "work" in lifecycle ? lifecycle.work : undefined;
}

/** The work that is under way, unless its outcome is already decided. */
export function openWorkOf(lifecycle: Lifecycle): Work | undefined {
  const work = workOf(lifecycle);
  return work?.stage === "claiming" || work?.stage === "running" ? work : undefined;
}

export function isBusy(lifecycle: Lifecycle): boolean {
  return lifecycle.kind === "switching" || workOf(lifecycle) !== undefined;
}

export function isDisposed(
  lifecycle: Lifecycle,
): lifecycle is Extract<Lifecycle, { kind: "disposing" | "disposed" }> {
  return lifecycle.kind === "disposing" || lifecycle.kind === "disposed";
}

export function requireOpen(lifecycle: Lifecycle): void {
  if (!isDisposed(lifecycle)) return;
  throw new ConductorError("disposed", "This conductor is disposed. Create a new one.");
}

/** For synchronous changes, which cannot wait to learn which session they belong to. */
export function requireNotSwitching(lifecycle: Lifecycle, method: string): void {
  requireOpen(lifecycle);
  if (lifecycle.kind !== "switching") return;
  throw new ConductorError(
    "busy",
    `${method}() must wait for resume() or newSession() to resolve.`,
  );
}

export function requireIdle(lifecycle: Lifecycle, method: string, isStarting = false): void {
  requireOpen(lifecycle);
  if (!isBusy(lifecycle) && !isStarting) return;
  throw new ConductorError(
    "busy",
    `${method}() cannot run while the session is busy. Await whenIdle() first, or abort().`,
  );
}
