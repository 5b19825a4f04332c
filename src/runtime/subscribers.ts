import type { AgentEvent } from "./contract.js";

type Handler = (event: AgentEvent) => unknown;

/** Hands each event to every handler. One that throws or rejects disturbs neither run nor peers. */
export class Subscribers {
  // Replaced on every change, so that publishing needs no copy.
  #entries: readonly { readonly handler: Handler }[] = [];
  readonly #report: (error: unknown) => void;

  constructor(report: (error: unknown) => void) {
    this.#report = report;
  }

  add(handler: Handler): () => void {
    const entry = { handler };
    this.#entries = [...this.#entries, entry];
    return () => {
      this.#entries = this.#entries.filter((other) => other !== entry);
    };
  }

  readonly publish = (event: AgentEvent): void => {
    for (const { handler } of this.#entries) {
      try {
        const result = handler(event);
        if (result instanceof Promise) result.catch(this.#report);
      } catch (error) {
        this.#report(error);
      }
    }
  };
}
