import type { Usage } from "../gateway/index.js";
import type { SessionLimits } from "./contract/options.js";
import type { ConductorFault } from "./contract/state.js";
import { faultWith } from "./faults.js";

/** The fault that forbids one more request, if a limit has been reached. */
export function limitReached(
  limits: SessionLimits | undefined,
  usage: Usage,
  requests: number,
): ConductorFault | undefined {
  const { maxTurns = 64, maxSessionCost = Infinity, maxSessionTokens = Infinity } = limits ?? {};
  if (usage.cost.total >= maxSessionCost) {
    return overBudget(`$${usage.cost.total.toFixed(4)}`, `maxSessionCost is $${maxSessionCost}`);
  }
  if (usage.totalTokens >= maxSessionTokens) {
    return overBudget(`${usage.totalTokens} tokens`, `maxSessionTokens is ${maxSessionTokens}`);
  }
  if (requests < maxTurns) return undefined;
  const message = `The turn reached its limit of ${maxTurns} model requests. Call continueTurn(), or raise limits.maxTurns.`;
  return faultWith({ kind: "model", code: "turn_limit", message });
}

function overBudget(spent: string, limit: string): ConductorFault {
  const message = `The session has spent ${spent}, and limits.${limit}.`;
  return faultWith({ kind: "aborted", code: "budget", message });
}
