import type { ToolCall } from "../../gateway/index.js";
import { oneLine } from "../../internal/index.js";
import type { FailingCall, RunFault } from "./contract.js";

const MAX_REPEATS = 5;
const MAX_TRACKED = 16;

/** Counts a failure, once per reply: only a model that has seen the error can be stuck on it. */
export function noteFailure(
  failing: readonly FailingCall[],
  call: ToolCall,
  turn: number,
): readonly FailingCall[] {
  const args = JSON.stringify(call.arguments);
  const earlier = failing.find((seen) => seen.name === call.name && seen.args === args);
  if (earlier?.lastTurn === turn) return failing;
  const latest = { name: call.name, args, replies: (earlier?.replies ?? 0) + 1, lastTurn: turn };
  if (!earlier && failing.length >= MAX_TRACKED) {
    // A reply with more failures than are tracked must not push out its own.
    const oldest = failing[0] as FailingCall;
    return oldest.lastTurn >= turn - 1 ? failing : [...failing.slice(1), latest];
  }
  return [...failing.filter((seen) => seen !== earlier), latest];
}

/** The fault of a model that keeps making one failing call, if it does. */
export function stuckFault(failing: readonly FailingCall[]): RunFault | undefined {
  const stuck = failing.find(({ replies }) => replies >= MAX_REPEATS);
  if (!stuck) return undefined;
  const message = `The model repeated the same failing "${oneLine(stuck.name, 100)}" call ${stuck.replies} times.`;
  return { code: "tool", message };
}
