import type { Usage } from "../../gateway/index.js";

/** A piece of work, as it is asked for. */
export type TicketInit = {
  /** Up to 40 lower-case letters, digits, `-` or `_`. */
  readonly id: string;
  readonly title: string;
  readonly description?: string;
  /** Tickets that must be done first: on the board already, or added in the same call. */
  readonly dependsOn?: readonly string[];
  /** A member's name or a role. Default: anyone but the lead. */
  readonly assignee?: string;
};

/** `conflicted` work is finished, and waits for another ticket to merge it. */
export type TicketStatus = "open" | "running" | "conflicted" | "done" | "failed" | "cancelled";

/** Why an attempt ended with its ticket unfinished. Only `stopped` is not counted as a failure. */
export type ReleaseCause = "rejected" | "fault" | "died" | "stopped";

/** An attempt that did not finish its ticket. */
export type Setback = {
  readonly attempt: number;
  readonly member: string;
  readonly cause: ReleaseCause;
  readonly reason: string;
};

/** What a member says of its own work. */
export type TicketVerdict = { readonly outcome: "done" | "failed"; readonly summary: string };

/** The work that a ticket exists to merge, and the files in which it conflicts. */
export type MergeConflict = { readonly ticketId: string; readonly files: readonly string[] };

/** A ticket on the board. */
export type Ticket = TicketInit & {
  readonly dependsOn: readonly string[];
  readonly status: TicketStatus;
  /** The member that has claimed it. */
  readonly owner?: string;
  /** How often it was started. */
  readonly attempts: number;
  /** What counts towards `limits.maxAttempts`. */
  readonly failures: number;
  readonly setbacks: readonly Setback[];
  readonly verdict?: TicketVerdict;
  /** What its owner reported in the end. */
  readonly result?: string;
  readonly resolves?: MergeConflict;
  readonly usage: Usage;
};

/** A message to one member. `from` is a member, `"user"` for the host, or `"board"`. */
export type Mail = { readonly from: string; readonly to: string; readonly text: string };

/** What a crew's log adds up to. */
export type CrewState = {
  readonly goal?: string;
  /** In order of creation. */
  readonly tickets: readonly Ticket[];
  /** Oldest first. */
  readonly mail: readonly Mail[];
  /** The lead's latest answer. */
  readonly summary?: string;
  /** Where finished work is merged, with `worktrees`. */
  readonly branch?: string;
  readonly usage: Usage;
  readonly usageByMember: Readonly<Record<string, Usage>>;
};

/** A ticket or a member that cannot move, and why. */
export type Blocker = {
  readonly ticketId?: string;
  readonly member?: string;
  readonly reason: string;
};

/** A worktree that was not removed, as it holds work that the crew branch lacks. */
export type KeptWorktree = {
  readonly ticketId: string;
  readonly path: string;
  readonly reason: string;
};

/** How a run ended. Whatever the outcome, another `run()` carries on from here. */
export type CrewReport = CrewState & {
  readonly outcome: "done" | "blocked" | "budget" | "aborted";
  readonly blockers: readonly Blocker[];
  readonly keptWorktrees: readonly KeptWorktree[];
};
