import type { DetailSignal, SessionSignal } from "../conductor/index.js";
import type { Activity, CrewSignal } from "./contract/activity.js";
import type { CrewReport, CrewState, TicketInit } from "./contract/board.js";

/**
 * Several conductors on one goal. What goes wrong for a member is on the board and in the report.
 * Misuse, a failing store and an unusable repository reject with a `CrewError`.
 */
export interface Crew extends AsyncDisposable {
  readonly id: string;

  /** Works until nothing can move. A goal goes to the lead, unless it is the one that it has. */
  run(goal?: string): Promise<CrewReport>;
  /** Stops every member. Their tickets wait for the next run. */
  abort(): void;
  /** Runs one attempt at a claimed ticket, for `deps.dispatch`. It is safe to call again. */
  runTicket(ticketId: string, options?: { readonly signal?: AbortSignal }): Promise<void>;

  /** Follows the activity log and this process's members. Returns the function that unsubscribes. */
  subscribe(handler: (signal: CrewSignal) => void): () => void;
  /** Also follows the members' detail signals, each session's beginning with a `reset`. */
  subscribe(
    handler: (signal: CrewSignal<SessionSignal | DetailSignal>) => void,
    options: { readonly detail: true },
  ): () => void;

  /** Adds all of the tickets or none. Unknown and cyclic dependencies are refused. */
  addTickets(tickets: readonly TicketInit[]): Promise<void>;
  /** Gives a ticket to a member, to start when both are ready. Of two claims, one gets `false`. */
  claimTicket(ticketId: string, member: string): Promise<boolean>;
  /** Withdraws a ticket that is neither running nor done. */
  cancelTicket(ticketId: string): Promise<void>;
  /** Puts a failed or cancelled ticket back, with all of its attempts. */
  reopenTicket(ticketId: string): Promise<void>;
  /** Mails a member, from `"user"`. */
  sendMail(to: string, text: string): Promise<void>;

  /** The state, as far as this process has read the log. */
  snapshot(): CrewState;
  /** The activity log, as far as this process has read it. */
  activity(): readonly Activity[];
  /** Reads what other processes, or earlier ones, have stored. */
  refresh(): Promise<CrewState>;

  /** Aborts, and waits for the members to stop. */
  dispose(): Promise<void>;
}
