import type { TranscriptStore } from "../conductor/index.js";
import { messageOf, oneLine, untilAborted } from "../internal/index.js";
import { LIST_CHECKS, LOCK_CHECKS, REMOVE_CHECKS } from "./store-checks/optional.js";
import { LOG_CHECKS } from "./store-checks/required.js";
import type { StoreCheck } from "./store-checks/support.js";

/** The names of the checks that a store passed, and of those that need a method that it lacks. */
export type StoreConformanceReport = {
  readonly passed: readonly string[];
  readonly skipped: readonly string[];
};

/**
 * Proves that a store keeps the `TranscriptStore` contract, under any test runner or none. It
 * rejects with an `AggregateError` that names every failed check.
 *
 * `makeStore` is called once for each check. The stores need not be empty: every check uses
 * session ids of its own, and removes them if the store can. A check that takes longer than
 * `timeoutMs` (default 30,000) fails.
 *
 * @example
 * test("my store conforms", async () => {
 *   await storeConformance(() => myStore(pool));
 * });
 */
export async function storeConformance(
  makeStore: () => TranscriptStore | Promise<TranscriptStore>,
  { timeoutMs = 30_000 }: { readonly timeoutMs?: number } = {},
): Promise<StoreConformanceReport> {
  const passed: string[] = [];
  const skipped: string[] = [];
  const failures: Error[] = [];
  for (const check of [...LOG_CHECKS, ...LOCK_CHECKS, ...LIST_CHECKS, ...REMOVE_CHECKS]) {
    const store = await makeStore();
    if (check.needs?.some((method) => !store[method])) {
      skipped.push(check.name);
      continue;
    }
    try {
      await within(timeoutMs, runCheck(check, store));
      passed.push(check.name);
    } catch (cause) {
      failures.push(new Error(`${check.name}: ${oneLine(messageOf(cause), 300)}`, { cause }));
    }
  }
  if (failures.length === 0) return { passed, skipped };
  const lines = failures.map(({ message }) => `\n- ${message}`).join("");
  const total = failures.length + passed.length;
  throw new AggregateError(
    failures,
    `The store failed ${failures.length} of ${total} checks:${lines}`,
  );
}

async function runCheck(check: StoreCheck, store: TranscriptStore): Promise<void> {
  const id = `conformance-${crypto.randomUUID()}`;
  // One id starts with the other, which catches a store that looks up by prefix.
  const otherId = `${id}.2`;
  try {
    await check.run(store as Required<TranscriptStore>, id, otherId);
  } finally {
    await Promise.allSettled([id, otherId].map(async (used) => store.remove?.(used)));
  }
}

function within(ms: number, work: Promise<void>): Promise<void> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(new Error(`No answer within ${ms} ms.`)), ms);
  return untilAborted(work, deadline.signal).finally(() => clearTimeout(timer));
}
