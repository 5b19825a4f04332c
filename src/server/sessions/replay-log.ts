import type { ResetSignal } from "../../conductor/index.js";

/** An encoded event, or a reset, which is encoded only as it is sent. */
type Frame = string | ResetSignal;

/** About what keeping a string costs beside its text, which is most of a short delta. */
const FRAME_OVERHEAD = 128;

/** The latest events of a session, numbered from 1, within a budget. The newest is always kept. */
export class ReplayLog {
  /** The number of the newest event. */
  last = 0;
  readonly #frames = new Map<number, Frame>();
  #size = 0;

  constructor(private readonly budget: number) {}

  append(frame: Frame): void {
    this.#frames.set(++this.last, frame);
    this.#size += sizeOf(frame);
    while (this.#size > this.budget && this.#frames.size > 1) {
      const oldest = this.last - this.#frames.size + 1;
      this.#size -= sizeOf(this.#frames.get(oldest) as Frame);
      this.#frames.delete(oldest);
    }
  }

  at(number: number): Frame | undefined {
    return this.#frames.get(number);
  }
}

/** A reset shares its messages with the session, and holds only a pointer to each. */
function sizeOf(frame: Frame): number {
  return typeof frame === "string"
    ? frame.length + FRAME_OVERHEAD
    : 1024 + 8 * frame.messages.length;
}
