import { ConductorError } from "../conductor-error.js";
import type { Decision, InputOptions } from "../contract/inputs.js";
import type { ConductorState } from "../contract/state.js";
import { storeFault } from "../faults.js";
import { reduceState } from "../reduce-state.js";
import { checkValue } from "../session/check-options.js";
import type { Session } from "../session/session.js";
import { isDecision } from "../transcript/shapes.js";
import { abortParkedJob, continueJob, promptJob } from "../turn/jobs.js";
import { isBusy, requireOpen } from "./guards.js";
import { admit, queueInput } from "./queue.js";

export async function submit(
  session: Session,
  text: string,
  options: InputOptions = {},
): Promise<ConductorState> {
  const { runner, scribe, announcer } = session;
  while (session.switching) await session.switching;
  requireOpen(session);
  const input = admit(session, text, "followUp", options);
  if (input && !runner.working) return runner.start(promptJob(input));

  const { journal } = scribe;
  await (input ? queueInput(session, input) : scribe.store());
  if (!journal.failure) return announcer.state;
  // The running turn reports this fault only when it ends, and the caller must not take silence for stored.
  return reduceState(announcer.state, { type: "fault", fault: storeFault(journal.failure.error) });
}

export async function whenIdle(session: Session): Promise<ConductorState> {
  while (isBusy(session)) await (session.switching ?? session.runner.rested());
  return session.announcer.state;
}

export function abort(session: Session): void {
  const { runner, scribe } = session;
  if (session.disposal || session.switching) return;
  runner.abort();
  const [parked] = scribe.log.parked;
  if (!parked) return;
  const deny = (): void => {
    if (!isPending(session, parked.id) || session.disposal || isBusy(session)) return;
    runner.start(abortParkedJob).catch(session.config.onError);
  };
  // The turn may be in the last moments of parking.
  if (runner.working) void runner.rested().then(deny);
  else deny();
}

export async function continueTurn(session: Session): Promise<ConductorState> {
  const { runner, scribe, bridge, announcer } = session;
  while (session.switching) await session.switching;
  requireOpen(session);
  if (runner.working) return whenIdle(session);

  const { log } = scribe;
  const isDue = log.interrupted || (log.turn === "failed" && log.unfinished);
  if (isDue && !bridge.agent.continue && log.tree.branch.messages.at(-1)?.role !== "user") {
    throw new ConductorError(
      "unsupported",
      "The turn stopped among its tools, and this agent lacks continue(). Submit a new prompt instead.",
    );
  }
  const job = isDue ? continueJob() : runner.nextQueued();
  if (!job) return announcer.state;
  await runner.start(job);
  return whenIdle(session);
}

export async function resolveApproval(
  session: Session,
  id: string,
  decision: Decision,
): Promise<ConductorState> {
  const { runner, announcer } = session;
  requireOpen(session);
  checkValue("The decision", decision, ['"allow", "deny" or { deny: reason }', isDecision]);
  if (announcer.asking?.id === id) {
    runner.turn?.decide?.(decision);
    return whenIdle(session);
  }
  // A subscriber may answer the `approval` signal before the turn has finished parking.
  while (isBusy(session) && (session.switching || isPending(session, id))) {
    await (session.switching ?? runner.rested());
    requireOpen(session);
  }
  return isPending(session, id) ? runner.start(continueJob({ id, decision })) : announcer.state;
}

function isPending({ scribe }: Session, id: string): boolean {
  return scribe.log.parked.some((request) => request.id === id);
}
