import type { Sink } from "../contract.js";
import { byTrace } from "../tree.js";
import { type WaterfallOptions, waterfall } from "../waterfall.js";

/** Where a console sink prints, and how. */
export type ConsoleSinkOptions = WaterfallOptions & {
  /** Default `console.error`, which leaves standard output to the host. */
  readonly log?: (text: string) => void;
};

/** Prints each trace as a waterfall when it ends. */
export function consoleSink({ log, ...drawing }: ConsoleSinkOptions = {}): Sink {
  return { write: byTrace((trace) => (log ?? console.error)(waterfall(trace, drawing))) };
}
