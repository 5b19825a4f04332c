import type { Row, View } from "../../view/index.js";
import type { Visit } from "../http/route.js";
import { Refusal } from "../refusal.js";
import type { Answer, Input } from "../sessions/commands.js";
import { ClientCallIds, isWholeCall } from "./client-call-ids.js";
import {
  answerCalls,
  callsWith,
  isForClient,
  type Outputs,
  turnApprovals,
  turnWaits,
} from "./client-calls.js";
import type { Held } from "./held.js";
import { isMessage, isQueuedMessage } from "./prompts.js";
import { latestTurn, streamTurns, type TurnEncoder } from "./turn-stream.js";

/** A turn does not park while another call runs or an approver function is asked. */
const PARKING_MS = 5000;

/** What a client posts, in the terms that both protocols share. */
export type TurnRequest = {
  /** The id of the user's last message, unless that is `prompt`. */
  readonly messageId?: string;
  /** A message that the session's branch lacks. */
  readonly prompt?: Input & { readonly requestId: string };
  readonly answers: readonly Answer[];
  readonly outputs: Outputs;
  readonly held: Held;
  /** Whether an approval with no answer stays open. Otherwise a new message denies it. */
  readonly keepsApprovals: boolean;
  /** Whether a response may also hold the words of an earlier turn, beside its calls. */
  readonly tellsEarlierWords: boolean;
};

/** Gives the session what is new in a request, and streams what the client lacks. Sending it again is safe. */
export async function answerRequest(
  visit: Visit,
  request: TurnRequest,
  encoder: TurnEncoder,
): Promise<Response> {
  const { prompt, held } = request;
  if (prompt && !request.keepsApprovals) await untilParked(visit, request.answers);
  const { view } = visit.feed;
  const id = prompt?.requestId ?? request.messageId;
  const isOwn = (row: Row): boolean => id !== undefined && isMessage(row, id);
  const ids = new ClientCallIds(view, held.calls);
  const own = view.rows.findLastIndex(isOwn) + 1;
  const answered = new Set(callsWith(request.outputs, view, ids).map((row) => ids.of(row)));
  const unfinished = turnOfCall(
    view,
    ids,
    (callId) => held.calls.get(callId) === "open" || answered.has(callId),
  );
  let earlier = own > 0 && (unfinished ?? own) >= own ? undefined : unfinished;
  if (!prompt && own === 0) earlier ??= turnToContinue(view, ids, request);

  const closing = await deliver(visit, request, ids, own || earlier);
  return streamTurns(visit, { ...request, ids, earlier, isOwn, closing }, encoder);
}

/** An approval shows before its turn has parked, and only then can a message deny it. */
async function untilParked({ feed }: Visit, answers: readonly Answer[]): Promise<void> {
  const isParking = (view: View): boolean =>
    view.busy && turnApprovals(view).some(({ id }) => answers.every((it) => it.id !== id));
  if (isParking(feed.view))
    await feed.until((view) => !isParking(view), AbortSignal.timeout(PARKING_MS));
}

/** Resolves to the approvals and waits that this ends, which a stand-in's view may show a while longer. */
async function deliver(
  visit: Visit,
  { prompt, answers, outputs, keepsApprovals }: TurnRequest,
  ids: ClientCallIds,
  turn: number | undefined,
): Promise<string[]> {
  const { feed, commands } = visit;
  const { view } = feed;
  const open = turnApprovals(view).map(({ id }) => id);
  const due = answers.filter(({ id }) => open.includes(id));
  const hasOutput = callsWith(outputs, view, ids).some((row) => isForClient(row, commands));
  if (prompt && due.length === 0 && !hasOutput && !(keepsApprovals && open.length > 0)) {
    // A message that is sent again while it waits in the queue denies nothing.
    const isQueued = view.queue.some(
      (it) => it.text === prompt.text || isQueuedMessage(it, prompt.requestId),
    );
    await commands.steer(prompt);
    if (isQueued && open.length === 0 && commands.isLocal) await commands.carryOn();
    return view.busy || isQueued ? [] : [...open, ...turnWaits(view).map(({ id }) => id)];
  }
  // The message is stored first, so that it is there when the answer sets the turn going.
  if (prompt) await commands.queueBehindApproval(prompt);
  for (const answer of due) await commands.approve(answer);
  const { ended, misfits } = await answerCalls(
    visit,
    outputs,
    ids,
    due.map(({ id }) => id),
  );
  // A client keeps its output, so one that does not fit must not hold up the messages after it.
  for (const { id, problem } of misfits) {
    if (!prompt) throw new Refusal("invalid_answer", problem);
    await commands.answer({ id, error: problem });
    ended.push(id);
  }
  if (!prompt && open.length + ended.length === 0 && turn === latestTurn(view))
    await commands.carryOn();
  return ended;
}

/** A request that names no message of this session goes on from the calls that it has. */
function turnToContinue(view: View, ids: ClientCallIds, { held, answers }: TurnRequest): number {
  const turn = turnOfCall(view, ids, (callId) => held.calls.has(callId));
  if (turn !== undefined) return turn;
  if (answers.length + turnApprovals(view).length > 0) return latestTurn(view);
  throw new Refusal(
    "invalid_input",
    "The last message must be the user's, answer an approval, or be a reply of this session.",
  );
}

/** The turn of the last call that is as wanted. */
function turnOfCall(
  { rows, live }: View,
  ids: ClientCallIds,
  isWanted: (callId: string) => boolean,
): number | undefined {
  const all = [...rows, ...live];
  const call = all.findLastIndex((row) => isWholeCall(row) && isWanted(ids.of(row)));
  return call < 0 ? undefined : latestTurn({ rows: all.slice(0, call) });
}
