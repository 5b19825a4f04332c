import { oneLine } from "../../internal/index.js";
import type { CrewEvent } from "../contract/activity.js";
import type { Mail, Ticket, TicketInit, TicketStatus } from "../contract/board.js";
import { CrewError } from "../crew-error.js";
import { type Charter, candidatesFor, memberNamed, USER } from "./charter.js";
import { type Ledger, ticketIn, unreadBy } from "./ledger.js";

// What hosts and members may ask of the board. Each rule gives the events to store, or throws.

function refuse(message: string): never {
  throw new CrewError("invalid_input", message);
}

function rosterOf({ members }: Charter): string {
  return members.map(({ name, role }) => `${name} (${role})`).join(", ");
}

function requireMember(charter: Charter, name: string): void {
  if (!memberNamed(charter, name))
    refuse(`There is no member "${name}". The crew is: ${rosterOf(charter)}.`);
}

export function requireTicket(ledger: Ledger, id: string, ...statuses: TicketStatus[]): Ticket {
  const ticket = ticketIn(ledger, id);
  if (!ticket) {
    const known = oneLine(ledger.tickets.map((each) => each.id).join(", ")) || "none";
    return refuse(`There is no ticket "${id}". The tickets are: ${known}.`);
  }
  if (statuses.length === 0 || statuses.includes(ticket.status)) return ticket;
  return refuse(`Ticket "${id}" is ${ticket.status}, not ${statuses.join(" or ")}.`);
}

export function setGoal({ lead }: Charter, ledger: Ledger, goal: string): CrewEvent[] {
  if (goal === ledger.goal) return [];
  return [
    { kind: "goal", goal },
    { kind: "mail", from: USER, to: lead.name, text: `The crew's goal: ${goal}` },
  ];
}

export function addTickets(
  charter: Charter,
  ledger: Ledger,
  added: readonly TicketInit[],
  by: string,
): CrewEvent[] {
  const { maxTickets } = charter.limits;
  if (ledger.tickets.length + added.length > maxTickets) {
    refuse(`The board holds ${maxTickets} tickets at most (limits.maxTickets).`);
  }
  const ids = new Set(ledger.tickets.map(({ id }) => id));
  for (const ticket of added) {
    const { id, assignee } = ticket;
    if (ids.has(id)) refuse(`There is a ticket "${id}" already.`);
    ids.add(id);
    if (candidatesFor(charter, ticket).length === 0) {
      refuse(
        `Ticket "${id}" is for "${assignee}", which is no member or role of: ${rosterOf(charter)}.`,
      );
    }
  }
  for (const { id, dependsOn } of added) {
    const unknown = dependsOn?.find((other) => !ids.has(other));
    if (unknown) refuse(`Ticket "${id}" depends on "${unknown}", which does not exist.`);
  }
  const cycle = cycleIn(added);
  if (cycle) refuse(`These tickets depend on each other: ${oneLine(cycle.join(" -> "))}.`);
  return added.map((ticket) => ({ kind: "created", ticket, by }));
}

/** Older tickets cannot depend on newer ones, so a cycle lies within one batch. */
function cycleIn(tickets: readonly TicketInit[]): string[] | undefined {
  const unvisited = new Map(tickets.map(({ id, dependsOn = [] }) => [id, [...dependsOn]]));
  for (const { id } of tickets) {
    const path = [id];
    const onPath = new Set(path);
    for (let last = path.at(-1); last !== undefined; last = path.at(-1)) {
      const next = unvisited.get(last)?.pop();
      if (next === undefined) onPath.delete(path.pop() as string);
      else if (onPath.has(next)) return [...path.slice(path.indexOf(next)), next];
      else onPath.add(path[path.push(next) - 1] as string);
    }
  }
  return undefined;
}

/** Gives nothing for a ticket that is taken or closed. */
export function claimTicket(
  charter: Charter,
  ledger: Ledger,
  ticketId: string,
  member: string,
): CrewEvent[] {
  requireMember(charter, member);
  const ticket = requireTicket(ledger, ticketId);
  if (
    ticket.assignee !== undefined &&
    !candidatesFor(charter, ticket).some(({ name }) => name === member)
  ) {
    refuse(`Ticket "${ticketId}" is for "${ticket.assignee}", so ${member} cannot claim it.`);
  }
  const isFree = ticket.status === "open" && !memberNamed(charter, ticket.owner);
  return isFree ? [{ kind: "claimed", ticketId, member }] : [];
}

export function cancelTicket(ledger: Ledger, ticketId: string): CrewEvent[] {
  requireTicket(ledger, ticketId, "open", "failed", "conflicted");
  const merger = ledger.tickets.find(
    ({ resolves, status }) => resolves?.ticketId === ticketId && status !== "cancelled",
  );
  if (merger) refuse(`Ticket "${merger.id}" is to merge "${ticketId}". Cancel that one first.`);
  return [{ kind: "cancelled", ticketId }];
}

export function reopenTicket(ledger: Ledger, ticketId: string): CrewEvent[] {
  requireTicket(ledger, ticketId, "failed", "cancelled");
  return [{ kind: "reopened", ticketId }];
}

export function sendMail(charter: Charter, ledger: Ledger, mail: Mail): CrewEvent[] {
  requireMember(charter, mail.to);
  if (mail.to === mail.from) refuse("You cannot mail yourself.");
  const { maxMail } = charter.limits;
  if (mail.from !== USER && ledger.mail.length >= maxMail) {
    refuse(`The crew has sent ${maxMail} messages, which is its limit. Work on without mail.`);
  }
  return [{ kind: "mail", ...mail }];
}

export function readMail(ledger: Ledger, member: string, sessionId: string): CrewEvent[] {
  if (unreadBy(ledger, member).length === 0) return [];
  return [{ kind: "read", member, through: ledger.mail.length, sessionId }];
}
