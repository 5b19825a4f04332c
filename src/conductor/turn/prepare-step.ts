import { withStartBlock } from "../../capabilities/internal.js";
import { choiceProblem } from "../../gateway/internal.js";
import type { AgentTool } from "../../runtime/index.js";
import type { SessionLimits } from "../contract/options.js";
import type { Engine, NextStep } from "../engine/contract.js";
import { type Hooks, hookFault } from "../hooks.js";
import type { Transcript } from "../log/transcript.js";
import type { ModelChoice } from "../models/choice.js";
import type { SettingsReader } from "../settings.js";
import type { Signals } from "../signals/derive.js";
import { withClientTools } from "./client-tools.js";
import type { Condenser } from "./condense.js";
import { type AnswerTools, FINAL_ANSWER } from "./final-answer.js";
import { mayRequest } from "./may-request.js";
import { closeCalls, closeLostCalls, placeNotes } from "./open-calls.js";
import { changedStep } from "./step-changes.js";
import type { Turn } from "./turn.js";
import type { WorkspaceNotes } from "./workspace-notes.js";

/** The turn's next step, or nothing if it must end here: for a fault, or else for a steer. */
export type PrepareStep = (
  turn: Turn,
  how: { readonly yieldsToSteer: boolean },
) => Promise<NextStep | undefined>;

type StepParts = {
  readonly transcript: Transcript;
  readonly settings: SettingsReader;
  readonly limits: SessionLimits | undefined;
  readonly condenser: Pick<Condenser, "ifDue" | "sending">;
  readonly hooks: Pick<Hooks, "has" | "beforeModel">;
  readonly answerTools: Pick<AnswerTools, "of">;
  readonly signals: Pick<Signals, "enter">;
  readonly engine: Pick<Engine, "stepwise">;
  readonly workspaceNotes: Pick<WorkspaceNotes, "followsFolders" | "noteInstructions">;
  chooseModel(name: string): ModelChoice;
};

const NO_TOOLS: readonly AgentTool[] = Object.freeze([]);

/** The boundary between steps: steer, limits, notes, condense, store and hook. Then the step is frozen. */
export function stepPreparer(parts: StepParts): PrepareStep {
  const { transcript, settings, limits, condenser, hooks, answerTools, signals, engine } = parts;
  /** The tools of the latest request. Keyed by the writer, so that a `resume` forgets them. */
  const offered = new WeakMap<Transcript["writer"], readonly AgentTool[]>();

  async function prepareStep(
    turn: Turn,
    { yieldsToSteer }: Parameters<PrepareStep>[1],
  ): Promise<NextStep | undefined> {
    const { work } = turn;
    const mayAsk = (): boolean =>
      !(yieldsToSteer && transcript.log.queue.some(({ mode }) => mode === "steer")) &&
      mayRequest(turn, limits, transcript.log.usage);

    if (!work.mayGoOn()) return undefined;
    const open = forOpenCalls();
    if (open || !mayAsk()) return open;
    if (parts.workspaceNotes.followsFolders) await parts.workspaceNotes.noteInstructions(turn);
    if (engine.stepwise) placeNotes(transcript, "all");
    await condenser.ifDue(turn);
    if (!work.fault) await transcript.store();
    // A steer or an abort may have arrived during each wait, and a summary costs money.
    if (!mayAsk()) return undefined;
    const shaped = hooks.has("beforeModel") ? await shapedByHooks(turn) : freeze();
    if (!shaped || !mayAsk()) return undefined;
    const next = ableToAnswer(shaped);

    turn.requests++;
    signals.enter("streaming");
    offered.set(transcript.writer, next.step.tools);
    condenser.sending(next.step);
    return next;
  }

  /** The step that answers calls which a crash or an approval left open, if there are any. */
  function forOpenCalls(): NextStep | undefined {
    const { tree } = transcript.log;
    if (tree.openCalls().length === 0) return undefined;
    const names = tree.latestPromptOrReply()?.meta?.tools;
    const stillDefined = Array.isArray(names)
      ? ownTools().filter(({ name }) => names.includes(name))
      : undefined;
    const next = freeze(offered.get(transcript.writer) ?? stillDefined);
    // If the engine does not ask first, nothing could keep it from running a call a second time.
    if (!engine.stepwise) closeCalls(transcript);
    else closeLostCalls(transcript, next.step.tools);
    return tree.openCalls().length > 0 ? { ...next, openRound: tree.latestRound() } : undefined;
  }

  function ownTools(): readonly AgentTool[] {
    const declared = transcript.log.turns.current?.clientTools;
    return withClientTools(settings.current.tools ?? NO_TOOLS, declared);
  }

  function freeze(tools = ownTools()): NextStep {
    const { modelId, model, thinking, system, modelSettings } = settings.current;
    const messages = transcript.log.tree.branch.messages.slice();
    const step = {
      modelId,
      thinking,
      system: withStartBlock(system, transcript.log.place?.start),
      messages,
      tools: withFinalAnswer(tools),
      settings: modelSettings,
    };
    return { step: Object.freeze(step), model };
  }

  function withFinalAnswer(tools: readonly AgentTool[]): readonly AgentTool[] {
    const output = transcript.log.turns.current?.output;
    const tool = output && answerTools.of(output);
    if (!tool || tools.includes(tool)) return tools;
    return Object.freeze([...tools.filter(({ name }) => name !== FINAL_ANSWER), tool]);
  }

  /** A step that may call no tool must still be able to give the typed answer that it owes. */
  function ableToAnswer(next: NextStep): NextStep {
    if (next.step.settings.toolChoice !== "none" || !transcript.log.turns.current?.output)
      return next;
    const { toolChoice: _, ...settings } = next.step.settings;
    const step = Object.freeze({ ...next.step, tools: withFinalAnswer(NO_TOOLS), settings });
    return { ...next, step, toolNames: [FINAL_ANSWER] };
  }

  async function shapedByHooks(turn: Turn): Promise<NextStep | undefined> {
    const plain = freeze();
    try {
      const changed = await hooks.beforeModel(plain.step, turn.hookContext(), changedStep);
      const tools = withFinalAnswer(changed.tools);
      const problem = choiceProblem(changed.settings.toolChoice, tools);
      if (problem) throw new TypeError(`settings.${problem}.`);
      // A fallback keeps the rest of the turn, or a hook would go on choosing the model that failed.
      const keepsModel =
        changed.modelId === plain.step.modelId || transcript.log.turns.current?.fallback;
      const { modelId, model } = keepsModel
        ? { ...plain, ...plain.step }
        : parts.chooseModel(changed.modelId);
      const toolNames =
        changed.tools === plain.step.tools ? undefined : tools.map(({ name }) => name);
      return { step: Object.freeze({ ...changed, modelId, tools }), model, toolNames };
    } catch (error) {
      turn.work.stop(hookFault("beforeModel", error));
      return undefined;
    }
  }

  return prepareStep;
}
