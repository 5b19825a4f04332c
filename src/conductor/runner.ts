import { deferred, LONGEST_TIMER_MS } from "../internal/index.js";
import { Subscribers } from "../internal/subscribers.js";
import { type AsyncContext, currentContext, NO_CALLER } from "./async-context.js";
import type { ConductorFault, ConductorState } from "./contract/state.js";
import type { Engine } from "./engine/contract.js";
import { ABORTED, holdsQueue, INTERRUPTED, storeFault } from "./faults.js";
import {
  isDisposed,
  type Lifecycle,
  type LifecycleEvent,
  nextLifecycle,
  openWorkOf,
  type Work,
  workOf,
} from "./lifecycle.js";
import { isAwaiting } from "./log/pending.js";
import type { Input } from "./log/records.js";
import type { Transcript } from "./log/transcript.js";
import type { Signals } from "./signals/derive.js";
import type { Opening, RunTurn } from "./turn/run-turn.js";
import { WorkControl } from "./work-control.js";

/** Work to do. It begins with a claim, so that a conflict shows before anything is done. */
export type Job = {
  readonly kind: Work["kind"];
  /** Default: the context of whoever starts it. */
  readonly context?: AsyncContext;
  run(work: WorkControl): Promise<void>;
};

type RunnerParts = {
  readonly transcript: Transcript;
  readonly signals: Signals;
  readonly engine: Pick<Engine, "readHistory" | "showHistory">;
  readonly runTurn: RunTurn;
  /** Whether a report of background work may start a turn. */
  readonly wake: boolean;
  onError(error: unknown): void;
};

type Caller = { resolve(state: ConductorState): void; reject(error: unknown): void };

/** Owns the lifecycle. Runs one job at a time under the session's lock, and then the queue. */
export class Runner {
  #lifecycle: Lifecycle = { kind: "resting" };
  /** Of the job under way. */
  #controller: AbortController | undefined;
  /** An answer or a report has come, which the work under way may have missed. */
  #hasNews = false;
  /** The context of the input whose turn waits, so that it does not go on in that of whoever answers. */
  #waiting: { readonly input: string | undefined; readonly context: AsyncContext } | undefined;
  readonly #contexts = new WeakMap<Input, AsyncContext>();
  readonly #watchers: Subscribers<ConductorFault | undefined>;

  constructor(private readonly parts: RunnerParts) {
    this.#watchers = new Subscribers(parts.onError);
  }

  get lifecycle(): Lifecycle {
    return this.#lifecycle;
  }

  /** Starts at once, and resolves when this job settles, even if queued turns follow it. */
  start(job: Job): Promise<ConductorState> {
    return new Promise((resolve, reject) => {
      const rested = deferred();
      const rest = (): void => rested.resolve();
      this.#runWithQueue(job, { resolve, reject }, rested.promise).then(rest, rest);
    });
  }

  /** Resolves when no work is under way. */
  async rested(): Promise<void> {
    for (let work = workOf(this.#lifecycle); work; work = workOf(this.#lifecycle)) await work.done;
  }

  /** Calls back whenever an input may have come to its end, with the fault of work that just has. */
  watch(watcher: (fault: ConductorFault | undefined) => void): () => void {
    return this.#watchers.add(watcher);
  }

  tellWatchers(fault?: ConductorFault): void {
    this.#watchers.publish(fault);
  }

  turn(opening: Opening): Job {
    return { kind: "turn", run: (work) => this.parts.runTurn(opening, work) };
  }

  /** Has a queued input run in its caller's async context, and not in that of the turn before it. */
  keepContextFor(input: Input): void {
    this.#contexts.set(input, currentContext());
  }

  /** The turn of the input that is next in the queue: steers first, then the oldest. Or else that of a report. */
  nextQueued(): Job | undefined {
    const { log } = this.parts.transcript;
    const input = log.queue.find(({ mode }) => mode === "steer") ?? log.queue[0];
    const isWoken = this.parts.wake && [...log.notes.values()].some((it) => it.wakes !== undefined);
    if ((!input && !isWoken) || isAwaiting(log)) return undefined;
    if (!input) return { ...this.turn({ kind: "wake" }), context: NO_CALLER };
    const context = this.#contexts.get(input) ?? NO_CALLER;
    return { ...this.turn({ kind: "prompt", input }), context };
  }

  /** Runs what an answer or a report has made runnable: now, or else when the work under way ends. */
  carryOn(): Promise<ConductorState> | undefined {
    this.#hasNews = true;
    const job = this.#lifecycle.kind === "resting" ? this.#forNews() : undefined;
    const settled = job && this.start(job);
    settled?.catch(this.parts.onError);
    return settled;
  }

  #forNews(): Job | undefined {
    this.#hasNews = false;
    const { interrupted, turns } = this.parts.transcript.log;
    if (!interrupted) return this.nextQueued();
    const own = this.#waiting?.input === turns.current?.id ? this.#waiting : undefined;
    return { ...this.turn({ kind: "continue" }), context: own?.context ?? NO_CALLER };
  }

  async #runWithQueue(first: Job, firstCaller: Caller, done: Promise<void>): Promise<void> {
    const { transcript, signals, onError } = this.parts;
    let job: Job | undefined = first;
    let caller = firstCaller;
    let releaseLock: (() => Promise<void>) | undefined;
    this.#hasNews = false;
    while (job) {
      const current: Job = job;
      const [queueBefore, faultBefore] = [transcript.log.queue, signals.state.fault];
      this.#apply({ type: "begin", kind: job.kind, done });
      releaseLock ??= transcript.writer.holdLock();
      const running = job.context?.(() => this.#run(current)) ?? this.#run(current);
      const failure = await running.catch((error: unknown) => ({ error }));
      const { state } = signals;

      const next = (): Job | undefined => {
        const { fault } = signals.state;
        if (this.#lifecycle.kind !== "working") return undefined;
        if (fault && fault !== faultBefore && holdsQueue(fault)) return undefined;
        if (this.#hasNews) return this.#forNews();
        // After a change to the history, only input that arrived meanwhile sets the queue going.
        const isDue = current.kind === "turn" || transcript.log.queue !== queueBefore;
        return isDue ? this.nextQueued() : undefined;
      };
      job = next();
      if (!job) {
        await releaseLock();
        releaseLock = undefined;
        job = next();
      }
      if (!job) {
        this.#apply({ type: "end" });
      }
      this.tellWatchers(
        state.fault === faultBefore && current.kind !== "turn" ? undefined : state.fault,
      );
      if (this.#lifecycle.kind === "resting") signals.rest();
      if (failure) caller.reject(failure.error);
      else caller.resolve(state);
      caller = { resolve: () => undefined, reject: onError };
    }
  }

  async #run(job: Job): Promise<void> {
    const { transcript, signals, engine } = this.parts;
    const work = this.#control();
    try {
      // No subscriber may cut in before the job has recorded its claim.
      await signals.batch(() => {
        if (job.kind === "turn") signals.beginTurn();
        engine.readHistory?.();
        return job.run(work);
      });
    } finally {
      work.enter("closing");
      await transcript.writer.quiet();
      const { fault } = work;
      const { calls, turns } = transcript.log;
      if (job.kind === "turn")
        this.#waiting =
          calls.size > 0 ? { input: turns.current?.id, context: currentContext() } : undefined;
      this.#apply({ type: "stage", stage: "releasing" });
      this.#controller = undefined;
      engine.showHistory?.();
      signals.endWork(fault);
    }
  }

  #control(): WorkControl {
    const { transcript, signals } = this.parts;
    const controller = new AbortController();
    this.#controller = controller;
    // A sub-agent or a condenser may outlive its work, and must not touch the next one.
    const own = (): Lifecycle =>
      this.#controller === controller ? this.#lifecycle : { kind: "resting" };
    const apply = (event: LifecycleEvent): void => this.#apply(event);
    return new WorkControl(controller.signal, { transcript, signals, own, apply });
  }

  abort(): void {
    const work = this.#stoppable();
    if (!work) return;
    if (work.kind === "turn" && work.stop?.fault.kind !== "persistence") {
      // Stored first, so that a crash while tools wind down does not make this look interrupted.
      const { transcript } = this.parts;
      const settle = (): void => transcript.endTurn({ fault: work.stop?.fault ?? ABORTED });
      if (work.stage === "claiming") void transcript.offer(settle);
      else {
        settle();
        void transcript.store();
      }
    }
    this.#stopNow(ABORTED);
  }

  /** A failed write stops the work under way, or else is a fault of its own. */
  onWriteFailed(error: unknown): void {
    const { signals } = this.parts;
    const fault = storeFault(error);
    if (this.#controller) this.#apply({ type: "stop", when: "next_step", fault });
    else {
      signals.batch(() => {
        signals.fault(fault);
        if (this.#lifecycle.kind !== "switching" && !workOf(this.#lifecycle)) signals.rest();
      });
    }
  }

  onLockLost(error: unknown): void {
    this.#stopNow(storeFault(error));
  }

  /** Stops any turn, and holds all else back until `find` has said how to open the next session. */
  async switchSession(find: () => Promise<() => void>): Promise<void> {
    const { signals } = this.parts;
    const switched = deferred();
    this.#apply({ type: "switch", done: switched.promise });
    let open: (() => void) | undefined;
    try {
      await this.#stopWork();
      open = await find();
    } finally {
      signals.batch(() => {
        this.#apply({ type: "switched" });
        open?.();
        signals.rest();
      });
      switched.resolve();
    }
  }

  /** Stops any turn, at once or within `graceMs`, and then runs `cleanUp`. All of it happens once. */
  dispose(graceMs: number | undefined, cleanUp: () => Promise<void>): Promise<void> {
    const before = this.#lifecycle;
    if (isDisposed(before)) return before.done;
    const disposed = deferred();
    this.#apply({ type: "dispose", done: disposed.promise });
    const finish = async (): Promise<void> => {
      if (before.kind === "switching") await before.done;
      if (graceMs !== undefined) await this.#waitOutGrace(graceMs);
      await this.#stopWork();
      await cleanUp().finally(() => this.#apply({ type: "disposed" }));
    };
    disposed.resolve(finish());
    return disposed.promise;
  }

  async #stopWork(): Promise<void> {
    this.abort();
    await this.rested();
    await this.parts.transcript.writer.quiet();
  }

  /** The turn stops by itself before its next request or call, or else is cut short as by a crash. */
  async #waitOutGrace(graceMs: number): Promise<void> {
    const cutShort = (): void => {
      const work = this.#stoppable();
      if (!work) return;
      // What an abort leaves behind would make the turn look finished.
      if (work.kind === "turn" && work.stage === "running") this.parts.transcript.writer.seal();
      this.#stopNow(INTERRUPTED);
    };
    const timer = setTimeout(cutShort, Math.min(graceMs, LONGEST_TIMER_MS));
    await this.rested();
    clearTimeout(timer);
  }

  #stoppable(): Work | undefined {
    const work = openWorkOf(this.#lifecycle);
    return work?.kind === "fork" || work?.stop?.when === "now" ? undefined : work;
  }

  #stopNow(fault: ConductorFault): void {
    if (!this.#controller) return;
    this.#apply({ type: "stop", when: "now", fault });
    this.#controller.abort();
  }

  #apply(event: LifecycleEvent): void {
    this.#lifecycle = nextLifecycle(this.#lifecycle, event);
  }
}
