import { untilAborted } from "../../internal/index.js";
import { LONGEST_TIMER_MS } from "../commands/limits.js";

/** Runs work under a signal that also aborts after `ms`, and rejects as soon as it does. */
export async function withDeadline<T>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const expire = (): void => deadline.abort(new Error(`It did not finish within ${ms} ms.`));
  const timer = setTimeout(expire, Math.min(ms, LONGEST_TIMER_MS));
  const either = AbortSignal.any([signal, deadline.signal]);
  try {
    return await untilAborted(work(either), either);
  } finally {
    clearTimeout(timer);
  }
}
