import type { HookContext } from "../contract/hooks.js";
import type { WorkControl } from "../work-control.js";

/** What one turn, or one `condense()`, keeps count of while it runs. */
export type Allowance = {
  readonly work: WorkControl;
  /** Model requests so far, failed ones and summaries included. */
  requests: number;
  /** After condensing fails, it is not tried again until the context has grown to this size. */
  condenseAgainAt: number;
};

export type Turn = Allowance & {
  /** What came with its input. */
  readonly metadata: unknown;
  /** The id of the call that waits for validation, a hook, the policy or a person. */
  judging?: string;
  hookContext(): HookContext;
};

export function newAllowance(work: WorkControl, requests = 0): Allowance {
  return { work, requests, condenseAgainAt: 0 };
}
