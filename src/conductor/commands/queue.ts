import { ConductorError } from "../conductor-error.js";
import { type InputOptions, QUEUE_MODES, type QueueMode } from "../contract/inputs.js";
import { checkInput, checkValue, oneOf } from "../session/check-options.js";
import type { Session } from "../session/session.js";
import type { Input } from "../transcript/facts.js";
import { requireSettledSession } from "./guards.js";

const MAX_QUEUED = 1000;

/** Checks an input and gives it an id. A `requestId` that was already taken gives nothing. */
export function admit(
  { scribe }: Session,
  text: string,
  mode: QueueMode,
  options: InputOptions,
): Input | undefined {
  checkInput(text, options);
  const { images, requestId } = options;
  if (scribe.log.requestIds.has(requestId)) return undefined;
  return { id: scribe.mintId(), mode, text, images: images && [...images], requestId };
}

export function queueInput({ scribe }: Session, input: Input): Promise<void> {
  if (scribe.log.queue.length >= MAX_QUEUED) {
    throw new ConductorError("busy", `The queue is full: it holds ${MAX_QUEUED} inputs at most.`);
  }
  return scribe.offer(() => scribe.record({ kind: "enqueue", ...input }));
}

export function enqueue(
  session: Session,
  text: string,
  mode: QueueMode = "followUp",
  options: InputOptions = {},
): void {
  requireSettledSession(session, "enqueue");
  checkValue("The queue mode", mode, oneOf(QUEUE_MODES));
  const input = admit(session, text, mode, options);
  if (input) void queueInput(session, input);
}

export function clearQueue(session: Session): void {
  requireSettledSession(session, "clearQueue");
  dequeue(session, session.scribe.log.queue);
}

export function dequeueLast(session: Session): string | undefined {
  requireSettledSession(session, "dequeueLast");
  const last = session.scribe.log.queue.slice(-1);
  dequeue(session, last);
  return last[0]?.text;
}

function dequeue({ scribe }: Session, inputs: readonly Input[]): void {
  const ids = inputs.map(({ id }) => id);
  if (ids.length > 0) void scribe.offer(() => scribe.record({ kind: "dequeue", ids }));
}
