import type { Usage } from "../../../gateway/index.js";
import type { Failure, FailureKind, Plan } from "../../script.js";

/** Marks the place, after any text, where a reply waits for its `until`. */
export const HOLD = Symbol("hold");

export type Frames = Generator<string | Uint8Array | typeof HOLD>;

/** A planned reply to one request. */
export type Answer = Plan & {
  readonly usage: Usage;
  /** `blocked` is a stop reason on the wire, and not an error. */
  readonly ending: Plan["stopReason"] | "blocked";
  readonly model: string;
  /** Tells this reply's ids from those of every other in its conversation. */
  readonly serial: number;
  sign(text: string): string;
};

export type ErrorResponse = {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body: unknown;
};

/** How one dialect answers. */
export type Writer = {
  readonly contentType: string;
  /** A reply's stream. A `transport` failure leaves it without its last events. */
  frames(answer: Answer): Frames;
  error(failure: Failure): ErrorResponse;
  /** The words by which clients know an overflow. */
  readonly overflow: string;
};

/** A dialect's status and name for each kind of failure. `other` covers the rest. */
export type ErrorTable = Readonly<
  Partial<Record<FailureKind, ErrorClass>> & { readonly other: ErrorClass }
>;
type ErrorClass = readonly [status: number, name: string];

export function classify(table: ErrorTable, failure: Failure): { status: number; name: string } {
  const [status, name] = table[failure.kind] ?? table.other;
  return { status: failure.status ?? status, name };
}

export const EVENT_STREAM = "text/event-stream";

export function dataEvent(data: unknown): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function typedEvent(type: string, fields: object = {}): string {
  return `event: ${type}\n${dataEvent({ type, ...fields })}`;
}

/** The prompt's size as the dialects count it that include the cache. */
export function promptTokens({ input, cacheRead, cacheWrite }: Usage): number {
  return input + cacheRead + cacheWrite;
}
