import type { Usage } from "../gateway/index.js";

/** A call that a scripted reply makes. */
export type ScriptedCall = {
  readonly name: string;
  readonly arguments?: Readonly<Record<string, unknown>>;
  readonly id?: string;
  /** What the call returns. Only `scriptedAgent` reads it; the other fakes run real tools. */
  readonly result?: string;
  readonly isError?: boolean;
};

/** One model reply in a script. A string is a reply with only that text. */
export type Reply =
  | string
  | {
      /** The answer. An array streams as one delta for each item. */
      readonly text?: string | readonly string[];
      readonly thinking?: string;
      readonly usage?: Partial<Usage>;
      readonly toolCalls?: readonly ScriptedCall[];
      /** Raised after any text. */
      readonly error?: { readonly message: string; readonly retryable?: boolean };
      /** Holds the reply open, after any text, until it settles. An abort releases it. */
      readonly until?: Promise<unknown>;
    };
