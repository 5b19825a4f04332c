import { messageOf } from "../../internal/index.js";
import type { InvokeModel, Step } from "../../runtime/index.js";
import { metered, PARENT_KEYS } from "../../runtime/internal.js";
import { type Config, PARENT, type ParentLink } from "../config.js";
import type { SessionHooks } from "../contract/hooks.js";
import type { Approver, ConductorDeps } from "../contract/options.js";
import type { TurnResult } from "../contract/results.js";
import type { ConductorFault } from "../contract/state.js";
import type { TranscriptRecord, TranscriptStore } from "../contract/transcript.js";
import type { SessionConductor } from "../contract.js";
import { INTERRUPTED } from "../faults.js";
import { limitReached } from "../limits.js";
import type { Scope } from "../log/pending.js";
import type { SubAgentPlace } from "../log/records.js";
import type { Transcript } from "../log/transcript.js";
import type { Delegation, Observer } from "../observers.js";
import type { Ask } from "../questions.js";
import type { CallSnapshots } from "../snapshots.js";
import { memoryStore } from "../stores/memory-store.js";
import type { Inheritance, SubAgentRun } from "../tool-contract.js";
import type { WorkControl } from "../work-control.js";
import type { Approvals } from "./approvals.js";
import { FINAL_ANSWER } from "./final-answer.js";

/** The turn or the background work in whose name a sub-agent spends and asks. */
export type Owner = Pick<WorkControl, "signal" | "fault" | "isOver"> & {
  /** How long its sub-agent has to reach a step's end, when the session is left. */
  readonly graceMs?: number | undefined;
};

/** The call that starts a sub-agent. */
export type Parent = {
  readonly step: Step;
  readonly work: Owner;
  readonly metadata: unknown;
  readonly callId: string;
  readonly background?: string;
};

/** The signal stops the sub-agent. */
type RunningParent = Parent & { readonly signal: AbortSignal };

type SubAgentParts = {
  readonly config: Config;
  readonly transcript: Transcript;
  readonly approvals: Pick<Approvals, "ask">;
  readonly ask: Ask;
  readonly observers: ReadonlySet<Observer>;
  snapshotsFor(work: Owner): CallSnapshots | undefined;
};

/** A stored sub-agent that is open in this process, and the answers that are on their way to it. */
type Live = { readonly child: SessionConductor; readonly forwarded: Promise<unknown>[] };

/** Only a durable call can be parked midway, and a sub-agent asks in the middle of its call. */
const CANNOT_PARK =
  "It needs an approval that only the agent which delegated to you can wait for. " +
  "Give the exact call in your answer, so that it can make the call itself.";

/** Its one input's, so that giving the task again carries it on. */
const REQUEST_ID = "task";

/** A sub-agent gets the step of the call that starts it. It is charged to this session, and asks through it. */
export class SubAgents {
  /** By the sub-agent's session id. */
  readonly #live = new Map<string, Live>();

  constructor(private readonly parts: SubAgentParts) {}

  /** For a sub-agent whose log is in memory. */
  inherit(parent: Parent, origin: string): Inheritance {
    const { config, transcript, ask, observers } = this.parts;
    if (parent.work.isOver)
      throw new Error("A sub-agent can be started only while its call is running.");
    const { step, metadata, callId, background } = parent;
    const delegation = { callId, background, origin };
    const { modelId, thinking, system } = step;
    const hasOutput = transcript.log.turns.current?.output !== undefined;
    const tools = step.tools.filter(({ name }) => !(hasOutput && name === FINAL_ANSWER));
    const hooks = [config.options.hooks ?? []].flat().map(toolHooksOf);
    const { policy, limits, autoCompact, compactAt, settings, fallbackModels } = config.options;
    const { shell, condense, invokeModel, matcher, sleep } = config.deps;
    const { gateway, workspace, retry, now, newId, onError } = config;
    const link: ParentLink = {
      snapshots: this.parts.snapshotsFor(parent.work),
      metadata,
      ask: (asker, question, signal) =>
        ask({ ...asker, callId, origin: pathOf(origin, asker.origin) }, question, signal),
      onCreated(session): void {
        for (const observer of observers) observer.onSubAgent(delegation, session);
      },
    };
    return {
      options: {
        ...gateway,
        ...{ hooks, settings, fallbackModels, [PARENT]: link },
        keepWarm: config.keepWarm === "off" ? "off" : "working",
        cacheTtl: config.options.cacheTtl,
        ...{ [PARENT_KEYS]: () => config.keys.known(modelId) },
        ...{ modelId, thinking, system, tools, workspace, policy, limits, autoCompact, compactAt },
      },
      deps: {
        ...{ shell, condense, retry, sleep, now, newId, onError },
        // Its tools stay out of this session's folder too.
        store: Object.assign(memoryStore(), { sessionsDir: config.sessionsDir }),
        matcher: invokeModel ? matcher : config.matcher,
        invokeModel: this.#chargedTo(parent, delegation),
        approve: this.#askingThrough(parent, origin),
      },
    };
  }

  /** For a call that cannot be parked, so the sub-agent gets no tool that would wait. */
  async runInMemory(parent: RunningParent, run: SubAgentRun): Promise<TurnResult> {
    const tools = parent.step.tools.filter(({ durable }) => durable !== true);
    const child = await run.create(
      this.inherit({ ...parent, step: { ...parent.step, tools } }, run.origin),
    );
    try {
      return await child.run(run.task, { signal: parent.signal });
    } finally {
      await child.dispose().finally(run.onDisposed);
    }
  }

  /** Runs a sub-agent whose log lies in this session's. Nothing if it waits, or is left for another process. */
  async runStored(parent: RunningParent, run: SubAgentRun): Promise<TurnResult | undefined> {
    const { config, transcript } = this.parts;
    const { work, signal, callId, background } = parent;
    const { origin, task } = run;
    const place = transcript.log.subAgentOf(parent)?.place ?? {
      ...{ sessionId: transcript.mintId(), callId, background, origin },
    };
    if (place.origin !== origin || this.#live.has(place.sessionId))
      throw new Error("A call can have one stored sub-agent.");

    const { options, deps } = this.inherit(parent, origin);
    const own: ConductorDeps = {
      store: this.#storeWithin(place, work),
      // Its approvals are answered by id, beside this session's own.
      newId: () => transcript.mintId(),
      ...(config.deps.approve === "manual" && { approve: "manual" }),
    };
    const child = await run.create({ options, deps: { ...deps, ...own } });
    const live: Live = { child, forwarded: [] };
    const stop = (): void => {
      if (!leavesOpen(work.fault)) child.abort();
      else child.dispose({ graceMs: work.graceMs ?? 0 }).catch(() => undefined);
    };
    signal.addEventListener("abort", stop);
    try {
      const opened = child.resume(place.sessionId, { create: true });
      this.#live.set(place.sessionId, live);
      await opened;
      signal.throwIfAborted();
      let result = await child.run(task, { requestId: REQUEST_ID });
      while (result.status === "waiting" && live.forwarded.length > 0 && !signal.aborted) {
        await Promise.allSettled(live.forwarded.splice(0));
        result = await child.run(task, { requestId: REQUEST_ID });
      }
      const isCut =
        result.status === "failed" && (leavesOpen(work.fault) || isUnstored(result.fault));
      return result.status === "waiting" || isCut ? undefined : result;
    } catch (error) {
      if (leavesOpen(work.fault)) return undefined;
      throw error;
    } finally {
      this.#live.delete(place.sessionId);
      signal.removeEventListener("abort", stop);
      // What it could not store, this session has reported.
      await child.dispose().catch(() => undefined);
      run.onDisposed?.();
    }
  }

  /** Hands an answer to the sub-agent that it is for, if that is open here. Its log has one writer. */
  forward<T>(
    { path }: Scope,
    give: (child: SessionConductor) => Promise<T>,
  ): Promise<T> | undefined {
    const live = path[0] && this.#live.get(path[0].place.sessionId);
    const given = live && give(live.child);
    if (given) live.forwarded.push(given.catch(() => undefined));
    return given;
  }

  #storeWithin(
    place: SubAgentPlace,
    work: Owner,
  ): TranscriptStore & { readonly sessionsDir?: string } {
    const { transcript, config } = this.parts;
    const { writer } = transcript;
    return {
      sessionsDir: config.sessionsDir,
      read: async () =>
        writer.log.subAgentOf(place)?.records.slice() as TranscriptRecord[] | undefined,
      async append(_sessionId, records): Promise<void> {
        if (work.isOver) throw new Error("The call that started this sub-agent has ended.");
        transcript.record({ kind: "sub_agent", ...place, records });
        await transcript.store();
        // It stops as its parent does, with its turn left open.
        if (work.fault?.kind === "persistence") throw new Error(work.fault.message);
        if (writer.shortfall) throw new Error(messageOf(writer.shortfall.error));
      },
    };
  }

  #chargedTo({ work }: Parent, delegation: Delegation): InvokeModel {
    const { config, transcript, observers } = this.parts;
    const adjusted: InvokeModel = (modelId, conversation, options) => {
      const adjustments = [...transcript.log.adjustments, ...(options.adjustments ?? [])];
      return config.invokeModel(modelId, conversation, { ...options, adjustments });
    };
    return metered(adjusted, {
      refusal(): string | undefined {
        if (work.isOver) return "The turn that started this sub-agent has ended.";
        // Each agent counts its own requests; only cost and tokens are shared.
        const stop = work.fault === INTERRUPTED ? undefined : work.fault;
        return (stop ?? limitReached(config.options.limits, transcript.log.usage, 0))?.message;
      },
      charge(usage, modelId): void {
        if (work.isOver) return;
        for (const observer of observers) observer.onCharge(delegation, usage, modelId);
        transcript.record({ kind: "spend", usage, origin: delegation.origin });
        void transcript.store();
      },
    });
  }

  #askingThrough({ work, callId, background }: Parent, origin: string): Approver | undefined {
    const { config, transcript, approvals } = this.parts;
    const { approve } = config.deps;
    if (approve === "manual") return () => ({ deny: CANNOT_PARK });
    if (!approve) return undefined;
    return (request, withdrawn) => {
      const id = transcript.mintId();
      const relayed = { ...request, id, callId, origin: pathOf(origin, request.origin) };
      const signal = AbortSignal.any([work.signal, withdrawn]);
      return approvals.ask(relayed, approve, signal, { isBackground: background !== undefined });
    };
  }
}

/** Whether what stops a turn leaves it to be continued. */
function leavesOpen(fault: ConductorFault | undefined): boolean {
  return fault === INTERRUPTED || fault?.kind === "persistence";
}

function isUnstored({ kind, code }: ConductorFault): boolean {
  return kind === "persistence" && !["damaged", "snapshot", "workspace_lost"].includes(code ?? "");
}

function pathOf(origin: string, below: string | undefined): string {
  return below === undefined ? origin : `${origin}/${below}`;
}

function toolHooksOf(hooks: SessionHooks): SessionHooks {
  return { beforeTool: hooks.beforeTool?.bind(hooks), afterTool: hooks.afterTool?.bind(hooks) };
}
