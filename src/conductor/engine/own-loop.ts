import type { AgentMessage, CacheTtl, Usage } from "../../gateway/index.js";
import { usageIn } from "../../gateway/internal.js";
import { codeOf } from "../../internal/index.js";
import { idleSnapshot, type RunEvent, type RunSnapshot } from "../../runtime/index.js";
import { errorOf, type Run, runStep, startRun } from "../../runtime/internal.js";
import type { Config } from "../config.js";
import type { Transcript } from "../log/transcript.js";
import type { Calls, Engine, NextStep, RequestWatcher, StepEnd } from "./contract.js";

type OwnLoopParts = Pick<Config, "invokeModel" | "gateway" | "now" | "sleep" | "onError"> & {
  readonly transcript: Pick<Transcript, "sessionId" | "log">;
  /** False for the gateway itself. A host's own model may read the channel too, and needs a replay. */
  readonly replay: false | undefined;
  readonly cacheTtl: CacheTtl | undefined;
  readonly keepWarm: RequestWatcher | undefined;
  recordPrefix(sent: Pick<NextStep, "step" | "model">, usage: Usage): void;
};

/** The conductor counts requests itself, since retries and summaries count too. */
const NO_LIMIT = { maxTurns: Infinity };

/** Runs each step on the runtime's scheduler. It keeps no history: a step brings its own. */
export class OwnLoop implements Engine {
  readonly stepwise = true;
  readonly canContinue = true;
  readonly takesFiles = true;
  /** Lasts for a turn, so that a call which keeps failing is noticed. */
  #run: Run | undefined;

  constructor(private readonly parts: OwnLoopParts) {}

  async run(
    { step, model, openRound, isLastTry }: NextStep,
    calls: Calls,
    signal: AbortSignal,
  ): Promise<StepEnd> {
    const { invokeModel, gateway, now, sleep, onError, transcript, replay } = this.parts;
    const { cacheTtl, keepWarm, recordPrefix } = this.parts;
    const run = this.#run ?? this.#start(signal);
    const { turns, failing, fault } = run.snapshot;
    run.snapshot = openRound
      ? idleSnapshot(openRound, NO_LIMIT)
      : { ...idleSnapshot([], NO_LIMIT), phase: "invoking", turns, failing };
    const first: RunEvent = openRound
      ? { type: "continue", tools: step.tools }
      : { type: "model_gated", verdict: "proceed" };

    const options = {
      ...gateway,
      now,
      replay,
      ...(cacheTtl && { cacheTtl }),
      cacheKey: transcript.sessionId,
      adjustments: transcript.log.adjustments,
    };
    if (openRound) keepWarm?.onCarryOn();
    const onReply = openRound ? undefined : keepWarm?.onRequest({ step, model, options });
    const store = (message: AgentMessage): void => {
      if (message.role === "assistant") {
        recordPrefix({ step, model }, usageIn(message.usage));
        onReply?.(message);
      }
      calls.store(message);
    };

    await runStep(run, first, step, {
      invokeModel,
      options,
      model,
      wasUnanswered: isLastTry ? undefined : codeOf(fault?.cause) === "no_answer",
      now,
      sleep,
      report: onError,
      admit: calls.admit,
      callIds: () => transcript.log.tree.callIds,
      publish: (event) =>
        event.type === "message_end" ? store(event.message) : calls.report(event),
    });
    return endOf(run.snapshot);
  }

  endTurn(): void {
    this.#run = undefined;
    this.parts.keepWarm?.onTurnEnd();
  }

  messages(): readonly AgentMessage[] {
    return this.parts.transcript.log.tree.snapshot;
  }

  #start(signal: AbortSignal): Run {
    const run = startRun(idleSnapshot());
    if (signal.aborted) run.controller.abort();
    else signal.addEventListener("abort", () => run.controller.abort());
    this.#run = run;
    return run;
  }
}

function endOf({ phase, paused, fault }: RunSnapshot): StepEnd {
  if (fault) return { kind: "failed", error: errorOf(fault) };
  if (phase === "invoking") return { kind: "called" };
  return { kind: paused ? "parked" : "answered" };
}
