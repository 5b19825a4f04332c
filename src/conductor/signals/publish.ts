import { codeOf } from "../../internal/index.js";
import { Subscribers } from "../../internal/subscribers.js";
import type { DetailSignal, SessionStatus } from "../contract/detail-signals.js";
import { type SessionSignal, SIGNAL_KINDS } from "../contract/signals.js";
import { type DeferredReset, SignalFold } from "./fold.js";

export type AnySignal = SessionSignal | DetailSignal;

const SESSION_KINDS: ReadonlySet<string> = new Set(SIGNAL_KINDS);

/** Whether a signal is one of the eleven that every subscriber gets. */
export function isSessionSignal(signal: AnySignal): signal is SessionSignal {
  return SESSION_KINDS.has(signal.kind);
}

/** Delivers signals to every subscriber in one order, whatever the subscribers do. */
export class Publisher {
  /** What has been delivered so far. */
  readonly heard: SignalFold;
  readonly #subscribers: Subscribers<AnySignal>;
  /** Signals raised by a subscriber wait here until the current one has reached everyone. */
  readonly #waiting: (AnySignal | DeferredReset)[] = [];
  #detailSubscribers = 0;
  #isDelivering = false;

  constructor(status: SessionStatus, onError: (error: unknown) => void) {
    this.heard = new SignalFold(status);
    this.#subscribers = new Subscribers(onError);
  }

  emit(signal: AnySignal | DeferredReset): void {
    if (this.#isDelivering) {
      this.#waiting.push(signal);
      return;
    }
    this.#isDelivering = true;
    this.#deliver(signal);
    this.#deliverWaiting();
  }

  /** Runs `work` with no subscriber cutting in, then delivers what it emitted. */
  batch<T>(work: () => T): T {
    const isOutermost = !this.#isDelivering;
    this.#isDelivering = true;
    try {
      return work();
    } finally {
      if (isOutermost) this.#deliverWaiting();
    }
  }

  subscribe(handler: (signal: AnySignal) => unknown, detail: boolean): () => void {
    if (!detail)
      return this.#subscribers.add((signal) => isSessionSignal(signal) && handler(signal));
    const reset = this.heard.toReset();
    const unsubscribe = this.#subscribers.add(handler);
    let isSubscribed = true;
    this.#detailSubscribers++;
    const stop = (): void => {
      if (isSubscribed) this.#detailSubscribers--;
      isSubscribed = false;
      unsubscribe();
    };
    let unread: unknown;
    const begin = (signal: AnySignal): unknown => {
      try {
        return handler(signal);
      } catch (error) {
        if (codeOf(error) !== "unreadable_session") throw error;
        // It wanted messages that the log has lost, and would wait for good for another reset.
        unread = error;
        return stop();
      }
    };
    this.batch(() => this.#subscribers.tell(begin, reset));
    if (unread) throw unread;
    return stop;
  }

  close(): void {
    this.#subscribers.clear();
  }

  #deliverWaiting(): void {
    if (this.#waiting.length > 0) {
      for (const signal of this.#waiting) this.#deliver(signal);
      this.#waiting.length = 0;
    }
    this.#isDelivering = false;
  }

  #deliver(signal: AnySignal | DeferredReset): void {
    if (signal.kind === "deferred_reset") {
      this.#deliverReset(signal);
      return;
    }
    this.heard.apply(signal);
    this.#subscribers.publish(signal);
  }

  #deliverReset(reset: DeferredReset): void {
    this.heard.defer(reset);
    if (this.#detailSubscribers > 0) this.#subscribers.publish(this.heard.toReset());
  }
}
