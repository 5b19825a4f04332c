import { spelledOut } from "../gateway/internal.js";
import { NO_CALLER } from "./async-context.js";
import { ContextMeter } from "./cache/context-meter.js";
import { KeepWarm } from "./cache/keep-warm.js";
import { prefixRecorder } from "./cache/prefix.js";
import { checkDurableTools, checkValue } from "./check-options.js";
import { SessionCleanups } from "./cleanups.js";
import { type Answers, answerCommands } from "./commands/answers.js";
import { backgroundCommands } from "./commands/background.js";
import { bashCommand } from "./commands/bash.js";
import { CATCH_UP } from "./commands/forwarded.js";
import { historyCommands } from "./commands/history.js";
import { inputCommands } from "./commands/inputs.js";
import { Intake } from "./commands/intake.js";
import { runCommand } from "./commands/run.js";
import { sessionCommands } from "./commands/sessions.js";
import { settingsCommands } from "./commands/settings.js";
import { configure } from "./config.js";
import type { ConductorDeps, SessionConductorOptions } from "./contract/options.js";
import type { SessionConductor } from "./contract.js";
import { DeadlineTimer } from "./deadline-timer.js";
import type { Engine } from "./engine/contract.js";
import { HostAgent } from "./engine/host-agent.js";
import { OwnLoop } from "./engine/own-loop.js";
import { Hooks } from "./hooks.js";
import { isBusy, isDisposed, requireOpen } from "./lifecycle.js";
import { limitReached } from "./limits.js";
import { Transcript } from "./log/transcript.js";
import { chooseModel as chooseFor, type ModelChoice } from "./models/choice.js";
import { OBSERVER, type Observer } from "./observers.js";
import { Questions } from "./questions.js";
import { Runner } from "./runner.js";
import { SessionSettings } from "./settings.js";
import { Signals } from "./signals/derive.js";
import type { AnySignal } from "./signals/publish.js";
import { type CallSnapshots, Snapshots } from "./snapshots.js";
import { Approvals } from "./turn/approvals.js";
import { Background } from "./turn/background.js";
import { callPipeline } from "./turn/call.js";
import { Condenser } from "./turn/condense.js";
import { Fallbacks } from "./turn/fallback.js";
import { AnswerTools } from "./turn/final-answer.js";
import { stepPreparer } from "./turn/prepare-step.js";
import { recovery } from "./turn/recover.js";
import { Retries } from "./turn/retry.js";
import { turnLoop } from "./turn/run-turn.js";
import { StopCheck } from "./turn/stop.js";
import { type Owner, SubAgents } from "./turn/sub-agent.js";
import { toolContexts } from "./turn/tool-context.js";
import { WorkspaceNotes } from "./turn/workspace-notes.js";

/**
 * Creates a session. It is synchronous and does no I/O; bad options throw a `ConductorError`.
 *
 * @example
 * ```ts
 * const session = createConductor({
 *   modelId: "anthropic/claude-sonnet-5",
 *   tools: toolBox("coding"),
 *   sessionsDir: "../sessions",
 * });
 * session.subscribe((signal) => {
 *   if (signal.kind === "text") process.stdout.write(signal.delta);
 * });
 * const { fault } = await session.submit("List the TODOs in this repo");
 * ```
 */
export function createConductor(
  options: SessionConductorOptions,
  deps: ConductorDeps = {},
): SessionConductor {
  const config = configure(options, deps);
  const { workspace, gateway, invokeModel, store, retry, now, sleep, newId, onError } = config;
  const { policy, limits, autoCompact, compactAt, wake = false } = options;
  const { agent, approve, shell } = deps;
  const chooseModel = (name: string): ModelChoice => chooseFor(config, name);
  const hooks = new Hooks(options.hooks);
  const fallbackModels = (options.fallbackModels ?? []).map(chooseModel);

  // What a session is: its log, its settings, and the engine that takes its steps.
  const transcript: Transcript = new Transcript(
    { store, now, newId },
    options.sessionId ?? newId(),
    () => settings.stored,
    {
      changed: () => signals.update(),
      stored: (facts) => signals.stored(facts),
      writeFailed: (error) => runner.onWriteFailed(error),
      lockLost(error): void {
        runner.onLockLost(error);
        void background.leave();
      },
      releaseFailed: onError,
    },
  );
  const settings = new SessionSettings(options, agent?.state.model, {
    chooseModel,
    checkTools: (tools) => checkDurableTools(tools, agent),
    onChange: (changed) => engine.configure?.(changed),
    onError,
  });
  const contextMeter = new ContextMeter(transcript, settings);
  const keepWarm =
    config.keepWarm === "off" ? undefined : new KeepWarm({ config, transcript, settings });
  const engine: Engine = agent
    ? new HostAgent({
        agent,
        transcript,
        isGuarded: policy !== undefined || hooks.has("beforeTool"),
        onError,
        onNextRequest: () => signals.enter("streaming"),
      })
    : new OwnLoop({
        ...{ invokeModel, gateway, now, sleep, onError, transcript, keepWarm },
        cacheTtl: options.cacheTtl,
        recordPrefix: prefixRecorder(transcript, config.cacheTtl, hooks),
        replay: deps.invokeModel ? undefined : false,
      });
  const observers = new Set<Observer>();
  const cleanups = new SessionCleanups(onError);
  const approvals = new Approvals(() => signals.update());
  const questions = new Questions(() => signals.update());
  const ask = config.parent?.ask ?? questions.ask;
  const deadlines = new DeadlineTimer({
    ...{ now, sleep: config.sleepUnheld, onError },
    onDue: () => NO_CALLER(() => answers.onDeadline()),
    async untilRested(wake): Promise<void> {
      const parked = background.list.filter(({ status }) => status === "waiting");
      await wake();
      await runner.rested();
      await background.rested(parked.map(({ id }) => id));
      await runner.rested();
    },
  });
  const signals: Signals = new Signals(
    {
      ...{ transcript, settings, contextMeter, questions: questions.open },
      lifecycle: () => runner.lifecycle,
      asking: () => approvals.asking,
      background: () => background.list,
      onWaits: (waits) => deadlines.follow(isDisposed(runner.lifecycle) ? [] : waits),
    },
    onError,
  );

  // How a turn runs.
  const fallbacks = new Fallbacks({ models: fallbackModels, transcript, settings, signals });
  const answerTools = new AnswerTools();
  const stopCheck = new StopCheck({ transcript, hooks });
  const retries = new Retries({ transcript, signals, sleep, retry });
  const condenser = new Condenser({
    settings: fallbacks,
    ...{ transcript, signals, engine, retries, chooseModel, invokeModel, gateway },
    ...{ condense: config.condense, autoCompact, compactAt, limits, onError },
  });
  const { sessionsDir, keys } = config;
  const snapshots =
    deps.snapshots &&
    new Snapshots({ snapshots: deps.snapshots, transcript, workspace, sessionsDir, onError });
  const snapshotsFor = (work: Owner): CallSnapshots | undefined =>
    config.parent?.snapshots ?? snapshots?.for(work);
  const subAgents = new SubAgents({ config, transcript, approvals, ask, observers, snapshotsFor });
  const contexts = toolContexts({
    ...{ transcript, cleanups, workspace, sessionsDir, keys, shell, subAgents, ask },
  });
  const background: Background = new Background({
    ...{ transcript, settings, hooks, subAgents, toolContexts: contexts, workspace, wake, onError },
    observers,
    onChange: () => signals.update(),
    onReport: (wakes) => onReport(wakes),
  });
  const workspaceNotes = new WorkspaceNotes({
    isNamed: options.workspace !== undefined,
    ...{ transcript, settings, policy, workspace, sessionsDir, onError },
  });
  const runTurn = turnLoop({
    ...{ transcript, signals, engine, approvals, background, snapshots, stopCheck, workspace },
    workspaceNotes,
    mayRetry: ({ requests }, tried) =>
      retries.hasRetryLeft(tried) && !limitReached(limits, transcript.log.usage, requests),
    prepareStep: stepPreparer({
      workspaceNotes,
      settings: fallbacks,
      ...{ transcript, limits, condenser, hooks, answerTools, signals, engine, chooseModel },
    }),
    callPipeline: callPipeline({
      ...{ transcript, signals, hooks, policy, approve, approvals, stopCheck, workspace, onError },
      ...{ sessionsDir, shell, subAgents, snapshotsFor, toolContexts: contexts, observers },
      background: config.parent ? undefined : background,
      canPark: engine.stepwise && engine.canContinue,
    }),
    recover: recovery({ retries, condenser, fallbacks }),
  });
  const runner: Runner = new Runner({ transcript, signals, engine, runTurn, wake, onError });

  engine.configure?.(settings.current);
  const seed = options.messages?.map(spelledOut);
  if (seed) transcript.seed(seed);
  else engine.readHistory?.();
  engine.showHistory?.();
  signals.update();

  // What a host can ask of it.
  const intake = new Intake({ hooks, transcript, workspace });
  const { catchUp, ...sessions } = sessionCommands({
    keepWarm,
    workspaceNotes,
    intake,
    runner,
    transcript,
    signals,
    settings,
    engine,
    cleanups,
    store,
    newId,
    seed,
    background,
    onSessionChanged: () =>
      deadlines.restart(isDisposed(runner.lifecycle) ? [] : signals.pending.waits),
  });
  const answers: Answers = answerCommands({
    ...{ runner, transcript, signals, approvals, questions, subAgents, background, catchUp },
  });
  const { commands, inputs } = inputCommands({
    ...{ runner, transcript, signals, background, settings, engine, intake, onError },
    expireDue: answers.expireDue,
    metadata: config.parent?.metadata,
  });
  const { onReport, ...backgroundWork } = backgroundCommands({
    ...{ runner, transcript, signals, engine, background },
  });
  const session: SessionConductor = {
    ...commands,
    ...answers.commands,
    ...backgroundWork,
    ...{ [CATCH_UP]: () => catchUp(() => true) },
    run: runCommand({
      runner,
      transcript,
      signals,
      intake,
      inputs,
      answerTools,
      catchUp,
    }),
    ...historyCommands({
      ...{ runner, transcript, settings, condenser, intake, snapshots, workspace },
      snapshotStore: deps.snapshots,
      contextMeter,
    }),
    ...settingsCommands({ runner, transcript, signals, settings, matcher: config.matcher }),
    ...sessions,
    executeBash: bashCommand({ runner, transcript, settings, engine, cleanups, config }),
    subscribe(
      handler: (signal: never) => void,
      how?: { readonly detail: true; readonly [OBSERVER]?: Observer },
    ): () => void {
      requireOpen(runner.lifecycle);
      checkValue("The subscriber", handler, ["a function", (it) => typeof it === "function"]);
      const unsubscribe = signals.subscribe(
        handler as (signal: AnySignal) => void,
        how?.detail === true,
      );
      const observer = how?.[OBSERVER];
      if (!observer) return unsubscribe;
      observers.add(observer);
      return () => {
        observers.delete(observer);
        unsubscribe();
      };
    },
    snapshot: () => signals.state,
    messages: () => engine.messages(),
    isBusy: () => isBusy(runner.lifecycle),
    isInterrupted: () => !isBusy(runner.lifecycle) && transcript.log.interrupted,
    pendingCount: () => signals.queue.length,
    pendingInputs: () => [...signals.queue],
    pendingApprovals: () => signals.pending.approvals,
    pendingWaits: () => signals.pending.waits,
    [Symbol.asyncDispose]: () => sessions.dispose(),
  };
  config.parent?.onCreated(session);
  return session;
}
