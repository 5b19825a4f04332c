import { executeBash } from "./commands/execute-bash.js";
import { isBusy, requireOpen } from "./commands/guards.js";
import { condenseNow, moveLeaf, plainEntries, stats } from "./commands/history.js";
import { dispose, flush, newSession, resume } from "./commands/lifecycle.js";
import { clearQueue, dequeueLast, enqueue } from "./commands/queue.js";
import {
  availableModels,
  cycleModel,
  cycleThinkingLevel,
  selectModel,
  setSessionName,
  setThinkingLevel,
} from "./commands/settings.js";
import { abort, continueTurn, resolveApproval, submit, whenIdle } from "./commands/turns.js";
import type { ConductorDeps, SessionConductorOptions } from "./contract/options.js";
import type { SessionConductor } from "./contract.js";
import { checkValue } from "./session/check-options.js";
import { configure } from "./session/config.js";
import { Session } from "./session/session.js";
import type { AnySignal } from "./signals/hub.js";

/**
 * Creates a session. It is synchronous and does no I/O; bad options throw a `ConductorError`.
 *
 * @example
 * ```ts
 * const session = createConductor({
 *   modelId: "anthropic/claude-sonnet-5",
 *   tools: toolBox("coding"),
 *   sessionsDir: ".sessions",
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
  const session = new Session(configure(options, deps));
  const { announcer, scribe, preferences, toolkit, bridge } = session;

  return {
    submit: (input, inputOptions) => submit(session, input, inputOptions),
    abort: () => abort(session),
    isBusy: () => isBusy(session),
    whenIdle: () => whenIdle(session),
    subscribe(handler: (signal: never) => void, how?: { readonly detail: true }) {
      requireOpen(session);
      checkValue("The subscriber", handler, ["a function", (it) => typeof it === "function"]);
      return announcer.hub.subscribe(handler as (signal: AnySignal) => void, how?.detail === true);
    },

    snapshot: () => announcer.state,
    stats: () => stats(session),
    messages: () => bridge.agent.state.messages,
    entries: () => plainEntries(scribe.log.tree.entries.values()),
    branch: () => plainEntries(scribe.log.tree.branch.entries),

    enqueue: (input, mode, inputOptions) => enqueue(session, input, mode, inputOptions),
    pendingCount: () => announcer.queue.length,
    pendingInputs: () => [...announcer.queue],
    clearQueue: () => clearQueue(session),
    dequeueLast: () => dequeueLast(session),

    model: () => preferences.model,
    availableModels: () => availableModels(session),
    selectModel: (id) => selectModel(session, id),
    cycleModel: (id) => cycleModel(session, id),
    thinkingLevel: () => preferences.settings.thinking,
    setThinkingLevel: (level) => setThinkingLevel(session, level),
    cycleThinkingLevel: () => cycleThinkingLevel(session),
    sessionName: () => preferences.name,
    setSessionName: (name) => setSessionName(session, name),
    tools: () => [...toolkit.registry.list()],
    setTools(tools) {
      requireOpen(session);
      toolkit.setTools(tools);
    },

    condense: () => condenseNow(session),
    fork: (entryId, forkOptions) => moveLeaf(session, "fork", entryId, forkOptions),
    navigateTree: (nodeId) => moveLeaf(session, "navigateTree", nodeId),
    executeBash: (command, bashOptions) => executeBash(session, command, bashOptions),

    resume: (sessionId, resumeOptions) => resume(session, sessionId, resumeOptions),
    newSession: () => newSession(session),
    isInterrupted: () => !isBusy(session) && scribe.log.interrupted,
    continueTurn: () => continueTurn(session),
    pendingApprovals: () => announcer.approvals,
    resolveApproval: (id, decision) => resolveApproval(session, id, decision),

    flush: () => flush(session),
    dispose: (disposeOptions) => dispose(session, disposeOptions),
    [Symbol.asyncDispose]: () => dispose(session),
  };
}
