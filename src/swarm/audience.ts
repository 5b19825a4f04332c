import type { DetailSignal, SessionConductor, SessionSignal } from "../conductor/index.js";
import type { Activity, CrewSignal } from "./contract/activity.js";

type AnySignal = SessionSignal | DetailSignal;
type Label = { readonly member: string; readonly ticketId?: string; readonly sessionId: string };
type Subscriber = {
  readonly handler: (signal: CrewSignal<AnySignal>) => unknown;
  readonly detail: boolean;
};

/** Joins each subscriber to each live session, so that a late one gets that session's own `reset`. */
export class Audience {
  readonly #subscribers = new Set<Subscriber>();
  readonly #sessions = new Map<SessionConductor, Label>();

  constructor(private readonly onError: (error: unknown) => void) {}

  subscribe(handler: Subscriber["handler"], detail: boolean): () => void {
    const subscriber = { handler, detail };
    this.#subscribers.add(subscriber);
    for (const [session, label] of this.#sessions) this.#join(subscriber, session, label);
    return () => void this.#subscribers.delete(subscriber);
  }

  /** Relays a session's signals until it is disposed. Call the result before that. */
  follow(session: SessionConductor, label: Label): () => void {
    this.#sessions.set(session, label);
    for (const subscriber of [...this.#subscribers]) this.#join(subscriber, session, label);
    return () => void this.#sessions.delete(session);
  }

  announce(activity: Activity): void {
    for (const subscriber of [...this.#subscribers])
      this.#tell(subscriber, { kind: "activity", activity });
  }

  #join(subscriber: Subscriber, session: SessionConductor, label: Label): void {
    const relay = (signal: AnySignal): void =>
      this.#tell(subscriber, { kind: "member", ...label, signal });
    if (subscriber.detail) session.subscribe(relay, { detail: true });
    else session.subscribe(relay);
  }

  #tell(subscriber: Subscriber, signal: CrewSignal<AnySignal>): void {
    if (!this.#subscribers.has(subscriber)) return;
    try {
      const result = subscriber.handler(signal);
      if (result instanceof Promise) result.catch(this.onError);
    } catch (error) {
      this.onError(error);
    }
  }
}
