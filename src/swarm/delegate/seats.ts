import { untilAborted } from "../../internal/index.js";

/** Counts the sub-agents that are alive under one session. */
export class Seats {
  #taken = 0;
  #waiting: (() => void)[] = [];

  tryTake(limit: number): boolean {
    if (this.#taken >= limit) return false;
    this.#taken++;
    return true;
  }

  async take(limit: number, signal: AbortSignal): Promise<void> {
    while (!this.tryTake(limit)) {
      await untilAborted(new Promise<void>((freed) => this.#waiting.push(freed)), signal);
    }
  }

  free(): void {
    this.#taken--;
    for (const wake of this.#waiting.splice(0)) wake();
  }
}
