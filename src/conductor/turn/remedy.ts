import { isRecord } from "../../internal/index.js";
import type { RetryPolicy } from "../contract/options.js";
import type { ConductorFault } from "../contract/state.js";
import { agentFault, faultWith } from "../faults.js";

/** What to do about a failed request. */
export type Remedy = { readonly fault: ConductorFault } & (
  | { readonly action: "retry"; readonly attempt: number; readonly delayMs: number }
  | { readonly action: "condense" | "drop_images" | "give_up" }
);

/** Decides from the error and from the remedies tried since the last request that succeeded. */
export function remedyFor(
  error: unknown,
  tried: readonly Remedy[],
  policy: Required<RetryPolicy>,
): Remedy {
  const fault = agentFault(error);
  const times = (action: Remedy["action"]): number =>
    tried.filter((remedy) => remedy.action === action).length;

  if (fault.kind === "overflow") {
    return { action: times("condense") === 0 ? "condense" : "give_up", fault };
  }
  if (fault.code === "invalid_image") {
    return { action: times("drop_images") === 0 ? "drop_images" : "give_up", fault };
  }
  if (fault.kind !== "model" || !isRecord(error) || error.retryable !== true) {
    return { action: "give_up", fault };
  }
  if (fault.retryAfterMs !== undefined && fault.retryAfterMs > policy.maxDelayMs) {
    const message = `The provider asks to wait ${Math.ceil(fault.retryAfterMs / 1000)} s. ${fault.message}`;
    return { action: "give_up", fault: faultWith({ ...fault, message }) };
  }
  const retries = times("retry");
  if (retries >= policy.maxAttempts) return { action: "give_up", fault };
  const backoff = Math.min(policy.baseDelayMs * 2 ** retries, policy.maxDelayMs);
  return { action: "retry", fault, attempt: retries + 1, delayMs: fault.retryAfterMs ?? backoff };
}
