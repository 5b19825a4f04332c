import type { UserMessage } from "../../gateway/index.js";
import { toolCallsOf, userMessage } from "../../gateway/internal.js";
import type { HookContext } from "../contract/hooks.js";
import type { Engine } from "../engine/contract.js";
import { ABORTED, INTERRUPTED } from "../faults.js";
import type { Input } from "../log/records.js";
import type { Transcript } from "../log/transcript.js";
import type { Signals } from "../signals/derive.js";
import type { Snapshots } from "../snapshots.js";
import type { WorkControl } from "../work-control.js";
import type { Approvals } from "./approvals.js";
import type { Background } from "./background.js";
import type { CallPipeline } from "./call.js";
import { closeCalls, placeNotes } from "./open-calls.js";
import type { PrepareStep } from "./prepare-step.js";
import type { Recover } from "./recover.js";
import type { Remedy } from "./retry.js";
import type { StopCheck } from "./stop.js";
import { newAllowance, type Turn } from "./turn.js";
import type { WorkspaceNotes } from "./workspace-notes.js";

/** What sets a turn going. All but a prompt carry on from the history; `wake` does so with a report. */
export type Opening =
  | { readonly kind: "prompt"; readonly input: Input }
  | { readonly kind: "continue" | "wake" | "abort" };

export type RunTurn = (opening: Opening, work: WorkControl) => Promise<void>;

type TurnParts = {
  readonly transcript: Transcript;
  readonly signals: Pick<Signals, "withdrawReply">;
  readonly engine: Pick<Engine, "run" | "endTurn">;
  readonly approvals: Pick<Approvals, "withdrawAll">;
  readonly background: Pick<Background, "adopt">;
  readonly snapshots: Pick<Snapshots, "settle"> | undefined;
  readonly prepareStep: PrepareStep;
  readonly callPipeline: CallPipeline;
  readonly recover: Recover;
  readonly stopCheck: StopCheck;
  readonly workspace: string;
  readonly workspaceNotes: Pick<WorkspaceNotes, "recordPlace">;
  mayRetry(turn: Turn, tried: readonly Remedy[]): boolean;
};

/** `stopped`: by a fault, a typed answer or a steer. */
type TurnEnd = "answered" | "parked" | "stopped";

/** A turn: it stores its opening, takes steps until the model stops, and stores how it ended. */
export function turnLoop(parts: TurnParts): RunTurn {
  const { transcript, signals, engine, approvals, prepareStep, callPipeline, recover, stopCheck } =
    parts;

  async function runTurn(opening: Opening, work: WorkControl): Promise<void> {
    let prompt: UserMessage | undefined;
    await work.claim(() => {
      if (opening.kind !== "abort") parts.workspaceNotes.recordPlace();
      if (opening.kind === "prompt") prompt = recordPrompt(opening.input);
      else if (opening.kind === "wake") recordWaking();
      else if (opening.kind === "continue") transcript.record({ kind: "turn", status: "running" });
      else recordAbort(work);
    });
    if (!work.fault && transcript.log.snapshot?.running) await settleFiles(work);
    if (!work.fault) void parts.background.adopt();
    const turn = newTurn(work);
    // A plain prompt gets its first reply before any steer. A steer does not: the next may undo it.
    const isPlainPrompt = opening.kind === "prompt" && opening.input.mode !== "steer";
    const end = await takeSteps(turn, prompt, isPlainPrompt).finally(() => engine.endTurn());
    if (parts.snapshots && work.fault?.kind !== "persistence") await settleFiles(work);
    await storeEnding(turn, end);
  }

  async function settleFiles(work: WorkControl): Promise<void> {
    const fault = await parts.snapshots?.settle(work);
    if (fault) work.stop(fault);
  }

  function recordPrompt(input: Input): UserMessage {
    const { id, text, images, files, requestId, metadata, output, rewritten, clientTools } = input;
    closeCalls(transcript);
    placeNotes(transcript, "all");
    const prompt = userMessage(text, images, transcript.now(), files);
    const given = Object.entries({ requestId, metadata, output, rewritten, clientTools }).filter(
      ([, value]) => value !== undefined,
    );
    transcript.append(prompt, {
      id,
      meta: given.length > 0 ? Object.fromEntries(given) : undefined,
    });
    return prompt;
  }

  function recordWaking(): void {
    closeCalls(transcript);
    placeNotes(transcript, "to_wake");
  }

  /** Ends a parked turn, which cancels what it waits for. */
  function recordAbort(work: WorkControl): void {
    work.stop(ABORTED);
    transcript.endTurn({ fault: ABORTED });
    closeCalls(transcript);
  }

  function newTurn(work: WorkControl): Turn {
    const { sessionId, log } = transcript;
    const { metadata, repliesBefore = 0 } = log.turns.current ?? {};
    const requests = repliesBefore + log.repliesThisTurn;
    const context = { sessionId, workspace: parts.workspace, signal: work.signal, metadata };
    const hookContext = (): HookContext => ({
      ...context,
      stepNumber: transcript.log.repliesThisTurn,
    });
    return { ...newAllowance(work, requests), metadata, hookContext };
  }

  async function takeSteps(
    turn: Turn,
    prompt: UserMessage | undefined,
    isPlainPrompt: boolean,
  ): Promise<TurnEnd> {
    // A crash may have come between a reply and the check of whether it ends the turn.
    if (!prompt && endsInPlainReply() && (await stopCheck.accepts(turn))) return "answered";
    /** The remedies tried since the last reply. */
    let tried: readonly Remedy[] = [];
    for (let isFirst = true; ; isFirst = false) {
      const next = await prepareStep(turn, { yieldsToSteer: !(isFirst && isPlainPrompt) });
      if (!next) return "stopped";
      const replies = transcript.log.repliesThisTurn;
      const end = await engine.run(
        { ...next, ...(isFirst && { prompt }), isLastTry: !parts.mayRetry(turn, tried) },
        callPipeline(next, turn),
        turn.work.signal,
      );
      signals.withdrawReply();
      if (transcript.log.repliesThisTurn > replies) tried = [];

      if (end.kind === "parked") return "parked";
      if (end.kind === "failed")
        tried = await recover(turn, { ...end, modelId: next.step.modelId }, tried);
      else stopCheck.limitMisses(turn);
      if (end.kind === "answered" && (await stopCheck.accepts(turn))) return "answered";
    }
  }

  function endsInPlainReply(): boolean {
    const { tree } = transcript.log;
    for (const { role, content, meta } of tree.towardsRoot()) {
      if (meta?.sentBack || meta?.wakes !== undefined) return false;
      if (role !== "note" && role !== "condense")
        return role === "assistant" && toolCallsOf(content).length === 0;
    }
    return false;
  }

  /** After a failed write the turn stays open, exactly as the store has it, for `continueTurn()`. */
  async function storeEnding({ work, requests, judging }: Turn, end: TurnEnd): Promise<void> {
    // A typed answer has closed its turn already.
    const hasOutcome = work.isOver;
    work.enter("closing");
    await approvals.withdrawAll();
    const { fault } = work;
    if (fault?.kind === "persistence") return;
    if (fault === INTERRUPTED) return transcript.store();
    const isSteered = end === "stopped" && !fault && !hasOutcome;
    if (isSteered && requests === 0) {
      // It gave way unanswered. If that steer is withdrawn, this turn is still to finish.
      transcript.endTurn({ steered: true }, "running");
    } else if (fault || hasOutcome || end !== "parked") {
      if (!hasOutcome) transcript.endTurn(isSteered ? { steered: true } : { fault });
      closeCalls(transcript, judging);
      placeNotes(transcript);
    }
    // Restated so that a store can list names from the ends of its logs.
    transcript.recordSettings();
    await transcript.store();
  }

  return runTurn;
}
