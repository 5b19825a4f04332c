import { faultWith, INTERRUPTED } from "../faults.js";
import type { Session } from "../session/session.js";
import { condense, condenseFault, dropImages } from "./condensing.js";
import { backOff, chargeFailure } from "./meter.js";
import { closeOpenCalls, placeNotes } from "./open-calls.js";
import { type Remedy, remedyFor } from "./remedy.js";
import { beforeModel } from "./steps.js";
import type { Turn } from "./turn.js";

/** Drives the agent until the turn settles, parks or faults, and stores how it ended. */
export async function converse(
  session: Session,
  turn: Turn,
  opening: "prompt" | "continue",
): Promise<void> {
  const { scribe, bridge } = session;
  let tried: Remedy[] = [];
  let fresh = opening === "prompt";
  turn.conversing = true;
  while (!turn.fault) {
    const replies = scribe.log.repliesThisTurn;
    const failure = await attempt(session, turn, fresh);
    if (!failure) break;
    fresh = false;
    if (scribe.log.repliesThisTurn > replies) tried = [];
    const remedy = remedyFor(failure.error, tried, session.config.retry);
    tried.push(remedy);
    if (!bridge.agent.continue && bridge.toolStarted) turn.halt(remedy.fault);
    if (!turn.fault) await apply(session, turn, remedy);
  }
  await closeTurn(session, turn);
}

/** One run of the agent. What it appended is logged; what a failed request streamed is withdrawn. */
async function attempt(
  session: Session,
  turn: Turn,
  fresh: boolean,
): Promise<{ readonly error: unknown } | undefined> {
  const { bridge } = session;
  if (!bridge.stepwise && (await beforeModel(session, turn)) === "pause") return undefined;
  try {
    await (fresh || !bridge.agent.continue ? bridge.prompt() : bridge.continue());
    return undefined;
  } catch (error) {
    // An agent that cannot continue is rolled back and prompted again, unless that loses work.
    if (bridge.agent.continue || bridge.toolStarted || turn.fault) bridge.absorb();
    chargeFailure(session, error);
    return { error };
  } finally {
    bridge.rebind();
    bridge.withdrawDeltas();
  }
}

async function apply(session: Session, turn: Turn, remedy: Remedy): Promise<void> {
  switch (remedy.action) {
    case "retry":
      return backOff(session, turn, remedy);
    case "condense":
      return relieveOverflow(session, turn, remedy);
    case "drop_images":
      if (!dropImages(session)) turn.halt(remedy.fault);
      return;
    case "give_up":
      return turn.halt(remedy.fault);
  }
}

async function relieveOverflow(session: Session, turn: Turn, { fault }: Remedy): Promise<void> {
  try {
    const enabled = session.config.options.autoCompact !== false;
    if (!enabled || !(await condense(session, turn, "overflow"))) turn.halt(fault);
  } catch (cause) {
    const message = `${fault.message} ${condenseFault(cause).message}`;
    turn.halt(faultWith({ kind: "overflow", message, cause }));
  }
}

/** After a failed write the turn stays open, exactly as the store has it, for `continueTurn()`. */
export async function closeTurn(session: Session, turn: Turn): Promise<void> {
  const { scribe } = session;
  turn.closing = true;
  if (turn.unstored) return;
  if (turn.fault === INTERRUPTED) return scribe.store();
  if (turn.fault || scribe.log.parked.length === 0) {
    scribe.record({ kind: "turn", status: turn.fault?.kind === "model" ? "failed" : "settled" });
    closeOpenCalls(session);
    placeNotes(session);
  }
  // Restated so that a store can list names from the ends of its logs.
  scribe.recordSettings();
  await scribe.store();
}
