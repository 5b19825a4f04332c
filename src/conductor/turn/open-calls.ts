import type { ToolCall } from "../../gateway/index.js";
import { closeOpenCalls, OUTCOME_UNKNOWN } from "../../gateway/internal.js";
import type { AgentTool } from "../../runtime/index.js";
import type { Decision } from "../contract/inputs.js";
import { cutShort } from "../durable/account.js";
import type { SessionLog } from "../log/fold.js";
import type { Transcript } from "../log/transcript.js";

/** What the model is told about a call that was waiting to be allowed, or behind one that was. */
export const NEVER_STARTED =
  "The turn ended before this call was allowed to start, so it did not run.";

/** What the model is told about a call that a person refused. */
export function denialText(decision: Exclude<Decision, "allow">): string {
  const reason = decision === "deny" ? "" : ` Reason: ${decision.deny}`;
  return `The user denied this call, so it did not run.${reason}`;
}

/** Answers every open call without running it. One that waits for approval is denied, and any other wait cancelled. */
export function closeCalls(transcript: Transcript, judging?: string): void {
  const { log } = transcript;
  if (log.calls.size === 0 && log.tree.openCalls().length === 0) return;
  const held = judging ?? log.undecided[0]?.callId ?? lastDurableCall(log);
  for (const { id } of log.undecided) transcript.record({ kind: "decision", id, decision: "deny" });
  close(transcript, ({ id }) => {
    const { decision = "allow" } = log.calls.get(id) ?? {};
    if (decision !== "allow")
      return accountOfCall(log, id, denialText(decision)) ?? denialText(decision);
    return (
      accountOfCall(log, id) ?? (neverStarted(log, id, held) ? NEVER_STARTED : OUTCOME_UNKNOWN)
    );
  });
}

/** A side effect starts only when the calls before it have ended, so none after this one has. */
export function lastDurableCall({ calls }: SessionLog): string | undefined {
  return [...calls].findLast(([, { journal }]) => journal)?.[0];
}

/** How far a durable call had come. Nothing for any other call. */
export function accountOfCall(log: SessionLog, callId: string, why?: string): string | undefined {
  const journal = log.calls.get(callId)?.journal;
  const hasSubAgent = log.subAgentOf({ callId }) !== undefined;
  const reason = why?.replace("so it did not run", "so it did not go on");
  return journal && cutShort(journal, { hasSubAgent }, reason);
}

/** Calls start in order, so none from the `held` one on has started. */
export function neverStarted(
  { tree, calls }: SessionLog,
  callId: string,
  held: string | undefined,
): boolean {
  const { started, journal } = calls.get(callId) ?? {};
  if (held === undefined || started || journal) return false;
  const [place, heldPlace] = [tree.placeOf(callId), tree.placeOf(held)];
  return place !== undefined && heldPlace !== undefined && place.index >= heldPlace.index;
}

/**
 * Closes the started calls that cannot go on. The engine would refuse one without a tool as unknown,
 * and the model conclude that nothing happened.
 */
export function closeLostCalls(transcript: Transcript, tools: readonly AgentTool[]): void {
  const { log } = transcript;
  close(transcript, (call) => {
    const { started, journal } = log.calls.get(call.id) ?? {};
    const tool = tools.find(({ name }) => name === call.name);
    if (journal?.isDamaged) return accountOfCall(log, call.id, "This call cannot go on.");
    if (journal && !tool?.durable)
      return accountOfCall(
        log,
        call.id,
        "This call cannot go on, as its tool is gone or has changed.",
      );
    return started && !tool ? OUTCOME_UNKNOWN : undefined;
  });
}

function close(transcript: Transcript, reasonFor: (call: ToolCall) => string | undefined): void {
  const results = closeOpenCalls(transcript.log.tree.latestRound(), transcript.now(), reasonFor);
  for (const result of results) {
    const { decision = "allow" } = transcript.log.calls.get(result.toolCallId) ?? {};
    transcript.append(result, { meta: decision === "allow" ? undefined : { denied: true } });
  }
}

/**
 * Moves waiting notes into the history, unless they would come between a call and its result. One
 * that wakes the session stays until a request will follow: for `"all"`, or `"to_wake"`, which begins its turn.
 */
export function placeNotes(transcript: Transcript, which?: "all" | "to_wake"): void {
  const { notes, tree } = transcript.log;
  if (notes.size === 0 || tree.openCalls().length > 0) return;
  const opener = which === "to_wake" && [...notes.values()].find((it) => it.wakes !== undefined);
  for (const note of [...notes.values()]) {
    const { id, content, background, wakes } = note;
    if (wakes !== undefined && !which) continue;
    const meta =
      background === undefined ? undefined : { background, ...(note === opener && { wakes }) };
    transcript.append(content, { id, role: "note", meta });
  }
}
