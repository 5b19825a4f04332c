import type { Decision } from "../contract/inputs.js";
import type { ConductorFault } from "../contract/state.js";

/** One piece of work under the lock: a prompt's turn, or a change to the history. */
export class Turn {
  readonly #controller = new AbortController();
  /** Why it must stop. It is signalled once, when the turn settles. */
  fault: ConductorFault | undefined;
  /** The model is being asked or tools are running, so there is something for an abort to stop. */
  conversing = false;
  /** Its outcome is decided, and only the closing write remains. */
  closing = false;
  /** It may finish what is running, and begins no further request or call. */
  interrupting = false;
  /** Model requests so far, failed ones and summaries included. */
  requests = 0;
  /** After condensing fails, it is not tried again until the context has grown to this size. */
  condenseAgainAt = 0;
  /** Answers the request that an approver function is being asked. */
  decide: ((decision: Decision) => void) | undefined;
  /** Settles when every approval request so far has been answered. It never rejects. */
  asked: Promise<unknown> = Promise.resolve();

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Stops at the next step boundary. Unstored work is the fault that matters most, so it wins. */
  halt(fault: ConductorFault): void {
    if (!this.fault || (fault.kind === "persistence" && !this.unstored)) this.fault = fault;
  }

  /** Stops now. */
  cancel(fault: ConductorFault): void {
    this.halt(fault);
    this.#controller.abort();
  }

  get unstored(): boolean {
    return this.fault?.kind === "persistence";
  }
}
