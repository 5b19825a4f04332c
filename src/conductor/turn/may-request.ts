import type { Usage } from "../../gateway/index.js";
import type { SessionLimits } from "../contract/options.js";
import { limitReached } from "../limits.js";
import type { Allowance } from "./turn.js";

/** Whether the turn may make another request. A limit that is reached stops it. */
export function mayRequest(
  { work, requests }: Allowance,
  limits: SessionLimits | undefined,
  usage: Usage,
): boolean {
  const fault = limitReached(limits, usage, requests);
  if (fault) work.stop(fault);
  return !work.fault && !work.isOver;
}
