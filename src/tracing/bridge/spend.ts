import type { Usage } from "../../gateway/index.js";

/** Less than this is what adding dollars in another order leaves over. */
const ROUNDING = 1e-12;

/** What `total` holds beyond `known`, if anything. */
export function spentBeyond(total: Usage, known: Usage): Usage | undefined {
  const tokens = (kind: Exclude<keyof Usage, "cost" | "incomplete">): number =>
    Math.max(0, total[kind] - known[kind]);
  const dollars = (kind: keyof Usage["cost"]): number =>
    Math.max(0, total.cost[kind] - known.cost[kind]);
  if (tokens("totalTokens") === 0 && dollars("total") < ROUNDING) return undefined;
  // A total stays incomplete for good, so after the first time only a missing price tells.
  const incomplete = total.incomplete && (!known.incomplete || dollars("total") < ROUNDING);
  return {
    input: tokens("input"),
    output: tokens("output"),
    cacheRead: tokens("cacheRead"),
    cacheWrite: tokens("cacheWrite"),
    totalTokens: tokens("totalTokens"),
    cost: {
      input: dollars("input"),
      output: dollars("output"),
      cacheRead: dollars("cacheRead"),
      cacheWrite: dollars("cacheWrite"),
      total: dollars("total"),
    },
    ...(incomplete && { incomplete }),
  };
}
