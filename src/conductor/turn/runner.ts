import type { ConductorFault, ConductorState } from "../contract/state.js";
import { ABORTED, INTERRUPTED, wouldRepeat } from "../faults.js";
import type { Session } from "../session/session.js";
import { type Job, promptJob } from "./jobs.js";
import { Turn } from "./turn.js";

type Caller = { resolve(state: ConductorState): void; reject(error: unknown): void };

/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs one job at a time under the session's lock, then the queue, and says when it is idle. */
export class Runner {
  turn: Turn | undefined;
  /** While set, the queue waits: the conductor is leaving this session. */
  leaving = false;
  /** Resolves when the current stretch of work ends. */
  #working: Promise<void> | undefined;

  constructor(private readonly session: Session) {}

  get working(): boolean {
    return this.#working !== undefined;
  }

  async rested(): Promise<void> {
    while (this.#working) await this.#working;
  }

  /** Starts at once, and resolves when this job settles, even if queued turns follow it. */
  start(job: Job): Promise<ConductorState> {
    return new Promise((resolve, reject) => {
      let rest = (): void => undefined;
      this.#working = new Promise((ended) => {
        rest = ended;
      });
      this.session.announcer.busy = true;
      this.#work(job, { resolve, reject }).then(rest, rest);
    });
  }

  /** The turn for the input that is next in the queue: steers first, then the oldest. */
  nextQueued(): Job | undefined {
    const { queue, parked } = this.session.scribe.log;
    const input = queue.find(({ mode }) => mode === "steer") ?? queue[0];
    return input && parked.length === 0 && !this.leaving ? promptJob(input) : undefined;
  }

  abort(): void {
    const { turn } = this;
    if (!turn || turn.closing || turn.signal.aborted) return;
    if (turn.conversing && !turn.unstored) {
      // Stored first, so that a crash while tools wind down does not make this look interrupted.
      this.session.scribe.record({ kind: "turn", status: "settled" });
      void this.session.scribe.store();
    }
    this.cancel(ABORTED);
  }

  /** Stops before the next request or call, or else after `graceMs`, and leaves the turn open. */
  async interrupt(graceMs: number): Promise<void> {
    this.leaving = true;
    const timer = setTimeout(() => this.#cutShort(), Math.min(graceMs, LONGEST_TIMER_MS));
    if (this.turn) this.turn.interrupting = true;
    await this.rested();
    clearTimeout(timer);
  }

  #cutShort(): void {
    const { turn } = this;
    if (!turn || turn.closing || turn.signal.aborted) return;
    // What an abort leaves behind would make the turn look finished.
    if (turn.conversing) this.session.scribe.journal.seal();
    this.cancel(INTERRUPTED);
  }

  cancel(fault: ConductorFault): void {
    this.turn?.cancel(fault);
    this.session.bridge.abort();
  }

  /** A failure in the background stops the running turn, or else is a fault of its own. */
  fail(fault: ConductorFault): void {
    const { announcer, switching } = this.session;
    if (this.turn) {
      this.turn.halt(fault);
      return;
    }
    announcer.hub.batch(() => {
      announcer.fault(fault);
      if (!announcer.busy && !switching) announcer.rest();
    });
  }

  async #work(first: Job, firstCaller: Caller): Promise<void> {
    const { scribe, announcer, config } = this.session;
    let job: Job | undefined = first;
    let caller = firstCaller;
    while (job) {
      const [{ kind }, queueBefore] = [job, scribe.log.queue];
      const faultBefore = announcer.state.fault;
      scribe.journal.hold();
      const failure = await this.#perform(job).then(
        () => undefined,
        (error: unknown) => ({ error }),
      );
      const { state } = announcer;
      const next = (): Job | undefined => {
        const { fault } = announcer.state;
        if (fault && fault !== faultBefore && wouldRepeat(fault)) return undefined;
        // After an edit, only input that arrived meanwhile sets the queue going.
        return kind === "turn" || scribe.log.queue !== queueBefore ? this.nextQueued() : undefined;
      };
      job = next();
      if (!job) {
        await scribe.journal.letGo();
        job = next();
      }
      if (!job) {
        this.#working = undefined;
        if (!this.leaving) announcer.rest();
      }
      if (failure) caller.reject(failure.error);
      else caller.resolve(state);
      caller = { resolve: () => undefined, reject: config.onError };
    }
  }

  async #perform(job: Job): Promise<void> {
    const { scribe, announcer, bridge } = this.session;
    const turn = new Turn();
    this.turn = turn;
    try {
      let running: Promise<void> | undefined;
      // No subscriber may cut in before the job has recorded its claim.
      announcer.hub.batch(() => {
        if (job.kind === "turn") {
          announcer.idleOwed = true;
          announcer.dispatch({ type: "settled" }, { type: "phase", phase: "streaming" });
        }
        bridge.adopt();
        running = job.run(this.session, turn);
      });
      await running;
    } finally {
      turn.closing = true;
      await scribe.journal.quiet();
      this.turn = undefined;
      bridge.rebind();
      if (turn.fault) announcer.fault(turn.fault);
      else announcer.enter(announcer.state.fault ? "faulted" : "idle");
    }
  }
}
