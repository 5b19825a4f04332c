import type { ConductorFault } from "./contract/state.js";
import { INTERRUPTED } from "./faults.js";
import { type Lifecycle, type LifecycleEvent, openWorkOf, workOf } from "./lifecycle.js";
import type { Transcript } from "./log/transcript.js";

type ControlParts = {
  readonly transcript: Pick<Transcript, "offer">;
  readonly signals: { update(): void };
  /** The lifecycle, which reads as resting once this work has ended. */
  own(): Lifecycle;
  apply(event: LifecycleEvent): void;
};

/** What a piece of work may read and change of its own part of the lifecycle. */
export class WorkControl {
  /** `signal` aborts when the work must stop now. */
  constructor(
    readonly signal: AbortSignal,
    private readonly parts: ControlParts,
  ) {}

  /** Why it must stop. Subscribers hear of it once, when the work has ended. */
  get fault(): ConductorFault | undefined {
    return workOf(this.parts.own())?.stop?.fault;
  }

  /** Whether its outcome is decided, so that nothing more may be asked or charged in its name. */
  get isOver(): boolean {
    return openWorkOf(this.parts.own()) === undefined;
  }

  /** Stores its first records, which takes the lock and proves the log current. */
  async claim(write: () => void): Promise<void> {
    this.parts.apply({ type: "stage", stage: "claiming" });
    await this.parts.transcript.offer(write);
    this.enter("running");
  }

  enter(stage: "running" | "closing"): void {
    const wasClaiming = workOf(this.parts.own())?.stage === "claiming";
    this.parts.apply({ type: "stage", stage });
    if (wasClaiming) this.parts.signals.update();
  }

  /** Stops it at its next step. */
  stop(fault: ConductorFault): void {
    if (workOf(this.parts.own())) this.parts.apply({ type: "stop", when: "next_step", fault });
  }

  /** Asked before each request and call. A graceful `dispose` takes effect here. */
  mayGoOn(): boolean {
    if (this.parts.own().kind === "disposing") this.stop(INTERRUPTED);
    return !this.isOver && !this.fault;
  }
}
