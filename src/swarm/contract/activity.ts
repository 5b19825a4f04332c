import type { DetailSignal, SessionSignal } from "../../conductor/index.js";
import type { Usage } from "../../gateway/index.js";
import type { Mail, MergeConflict, Setback, TicketInit, TicketVerdict } from "./board.js";

/** The format of the records in a crew's log. */
export const CREW_SCHEMA = "continuo/crew@1";

type OnTicket = { readonly ticketId: string };
type ByMember = { readonly member: string };

/** Something that happened in a crew. This union may gain kinds. */
export type CrewEvent =
  | { readonly kind: "goal"; readonly goal: string }
  | { readonly kind: "branched"; readonly branch: string; readonly base: string }
  | {
      readonly kind: "created";
      readonly ticket: TicketInit;
      readonly by: string;
      readonly resolves?: MergeConflict;
    }
  | ({ readonly kind: "claimed" | "started" } & OnTicket & ByMember)
  | ({ readonly kind: "verdict" } & OnTicket & TicketVerdict)
  | ({ readonly kind: "released" } & OnTicket & Setback)
  | ({ readonly kind: "done" | "conflicted"; readonly result: string } & OnTicket)
  | ({ readonly kind: "failed" | "cancelled" | "reopened" } & OnTicket)
  | ({ readonly kind: "mail" } & Mail)
  /** The member's cursor moves to `through`, and its mail up to there is owed to this session. */
  | ({ readonly kind: "read"; readonly through: number; readonly sessionId: string } & ByMember)
  /** The session has answered all the mail that it was owed. */
  | { readonly kind: "answered"; readonly sessionId: string; readonly summary?: string }
  | ({ readonly kind: "spend"; readonly usage: Usage; readonly ticketId?: string } & ByMember);

/** A line of the activity log. `at` is in ISO 8601. */
export type Activity = CrewEvent & { readonly at: string };

/** A line of the activity log, or a signal of a member's session with its label. */
export type CrewSignal<Signal extends SessionSignal | DetailSignal = SessionSignal> =
  | { readonly kind: "activity"; readonly activity: Activity }
  | {
      readonly kind: "member";
      readonly member: string;
      /** Absent while the member answers mail between tickets. */
      readonly ticketId?: string;
      readonly sessionId: string;
      readonly signal: Signal;
    };
