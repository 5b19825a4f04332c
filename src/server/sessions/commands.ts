import type { Decision, ForkOptions, InputOptions } from "../../conductor/index.js";
import type { OpenSession } from "./pool.js";

export type Input = InputOptions & { readonly text: string };
export type Answer = { readonly id: string; readonly decision: Decision };

/** Gives a session commands. Each resolves once it is stored, and leaves its turn running. */
export class Commands {
  constructor(
    private readonly open: OpenSession,
    private readonly report: (error: unknown) => void,
  ) {}

  submit({ text, ...options }: Input): Promise<void> {
    return this.#stored(this.open.session.submit(text, options));
  }

  /** A steer that finds the turn over would wait in the queue, so it starts the next one. */
  steer({ text, ...options }: Input): Promise<void> {
    const { session, feed } = this.open;
    // A stand-in's view may lag, so it decides for itself.
    if (session.flush && !feed.view.busy) return this.submit({ text, ...options });
    return this.#stored(session.enqueue(text, "steer", options));
  }

  async abort({ keepQueue }: { readonly keepQueue?: boolean }): Promise<void> {
    if (!keepQueue) await this.open.session.clearQueue();
    await this.#stored(this.open.session.abort());
  }

  async approve({ id, decision }: Answer): Promise<void> {
    const { session, feed } = this.open;
    const running = Promise.resolve(session.resolveApproval(id, decision));
    if (session.flush) {
      // A turn that is still parking takes the decision only a moment later.
      const ended = new AbortController();
      const taken = feed.until((view) => view.approvals.every((it) => it.id !== id), ended.signal);
      await Promise.race([running, taken]).finally(() => ended.abort());
    }
    await this.#stored(running);
  }

  continueTurn(): Promise<void> {
    return this.#stored(this.open.session.continueTurn());
  }

  async fork({
    entryId,
    ...options
  }: ForkOptions & { readonly entryId: string | null }): Promise<void> {
    await this.open.session.fork(entryId, options);
    await this.open.session.flush?.();
  }

  async #stored(result: unknown): Promise<void> {
    const running = Promise.resolve(result);
    const stored = this.open.session.flush?.();
    // A refusal comes at once, and so ahead of the write.
    await (stored ? Promise.race([running.then(() => stored), stored]) : running);
    running.catch(this.report);
  }
}
