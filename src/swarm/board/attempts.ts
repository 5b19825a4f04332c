import { clipMiddle } from "../../internal/index.js";
import type { CrewEvent } from "../contract/activity.js";
import type { ReleaseCause, Ticket } from "../contract/board.js";
import { MAX_TEXT } from "../shapes.js";
import { BOARD, type Charter, memberNamed } from "./charter.js";
import { type Ledger, ticketIn } from "./ledger.js";

/** How an attempt at a ticket ended. With `conflicts`, the work is finished but not merged. */
export type Ending =
  | { readonly result: string; readonly conflicts?: readonly string[] }
  | { readonly cause: ReleaseCause; readonly reason: string };

export function tellLead({ lead }: Charter, from: string, text: string): CrewEvent {
  return { kind: "mail", from, to: lead.name, text: clipMiddle(text, MAX_TEXT) };
}

/** Gives nothing unless the ticket is claimed and all that it depends on is done. */
export function startAttempt(charter: Charter, ledger: Ledger, ticketId: string): CrewEvent[] {
  const ticket = ticketIn(ledger, ticketId);
  const owner = memberNamed(charter, ticket?.owner);
  if (!owner || ticket?.status !== "open") return [];
  const isReady = ticket.dependsOn.every((id) => ticketIn(ledger, id)?.status === "done");
  return isReady ? [{ kind: "started", ticketId, member: owner.name }] : [];
}

/** Gives nothing if `started` is no longer the running attempt, so a former owner changes nothing. */
export function endAttempt(
  charter: Charter,
  ledger: Ledger,
  started: Ticket,
  ending: Ending,
): CrewEvent[] {
  const ticket = ticketIn(ledger, started.id);
  if (ticket?.status !== "running" || ticket.attempts !== started.attempts) return [];
  if ("cause" in ending) return release(charter, ticket, ending.cause, ending.reason);
  const result = clipMiddle(ending.result, MAX_TEXT);
  return ending.conflicts
    ? conflict(charter, ledger, ticket, result, ending.conflicts)
    : finish(charter, ledger, ticket, result);
}

function release(
  charter: Charter,
  ticket: Ticket,
  cause: ReleaseCause,
  reason: string,
): CrewEvent[] {
  const { id: ticketId, attempts: attempt, owner: member = BOARD } = ticket;
  const released: CrewEvent = { kind: "released", ticketId, attempt, member, cause, reason };
  if (cause === "stopped") return [released];
  const tell = (news: string): CrewEvent =>
    tellLead(charter, BOARD, `Ticket ${ticketId} ${news}. ${member} did not finish it: ${reason}`);
  return ticket.failures + 1 < charter.limits.maxAttempts
    ? [released, tell("was released, and will be tried again")]
    : [released, { kind: "failed", ticketId }, tell("has failed, and will not be tried again")];
}

/** A ticket that merged another's work finishes that one too. */
function finish(charter: Charter, ledger: Ledger, ticket: Ticket, result: string): CrewEvent[] {
  const events: CrewEvent[] = [{ kind: "done", ticketId: ticket.id, result }];
  let merged = ticketIn(ledger, ticket.resolves?.ticketId);
  for (; merged?.status === "conflicted"; merged = ticketIn(ledger, merged.resolves?.ticketId)) {
    events.push({ kind: "done", ticketId: merged.id, result: merged.result ?? "" });
  }
  const news = `Ticket ${ticket.id} is done.\n${result}`.trim();
  return [...events, tellLead(charter, ticket.owner ?? BOARD, news)];
}

function conflict(
  charter: Charter,
  ledger: Ledger,
  ticket: Ticket,
  result: string,
  files: readonly string[],
): CrewEvent[] {
  const { id: ticketId, owner, title } = ticket;
  let serial = 1;
  while (ticketIn(ledger, `merge-${serial}`)) serial++;
  const id = `merge-${serial}`;
  const description = `The work of ticket ${ticketId} (${title}) conflicts with work that was merged since it began.`;
  const news = `Ticket ${ticketId} is finished but conflicts in ${files.join(", ")}. Ticket ${id} will merge it.`;
  return [
    { kind: "conflicted", ticketId, result },
    {
      kind: "created",
      ticket: { id, title: `Merge ${ticketId}`, description, assignee: owner },
      by: BOARD,
      resolves: { ticketId, files },
    },
    tellLead(charter, owner ?? BOARD, `${news}\n${result}`.trim()),
  ];
}
