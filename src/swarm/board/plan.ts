import type { Blocker, Ticket } from "../contract/board.js";
import type { CrewMember } from "../contract/options.js";
import { type Charter, candidatesFor, memberNamed } from "./charter.js";
import { type Ledger, ticketIn } from "./ledger.js";

/** A member's stretch of work: on a ticket, or else at its desk, answering mail. */
export type Shift = { readonly member: string; readonly ticket?: Ticket };

/** Why the crew may make no more requests, if that is so. */
export function overBudget({ limits }: Charter, { usage }: Ledger): string | undefined {
  if (usage.cost.total >= limits.maxCost) {
    return `The crew has spent $${usage.cost.total.toFixed(4)}, and limits.maxCost is $${limits.maxCost}.`;
  }
  if (usage.totalTokens < limits.maxTokens) return undefined;
  return `The crew has spent ${usage.totalTokens} tokens, and limits.maxTokens is ${limits.maxTokens}.`;
}

/**
 * The shifts to start beside those under way: attempts that an earlier scheduler left running, the
 * lead's mail, claimed tickets, free tickets, and then the others' mail.
 */
export function nextShifts(
  charter: Charter,
  ledger: Ledger,
  underWay: readonly Shift[],
  hasMail: (member: string) => boolean,
): Shift[] {
  const shifts: Shift[] = [];
  const busy = new Set(underWay.map(({ member }) => member));
  const offer = (member: string | undefined, ticket?: Ticket): void => {
    if (member === undefined || busy.has(member) || busy.size >= charter.limits.maxConcurrent)
      return;
    busy.add(member);
    shifts.push({ member, ticket });
  };
  const taken = new Set(underWay.map(({ ticket }) => ticket?.id));
  const waiting = ledger.tickets.filter(({ id }) => !taken.has(id));
  for (const ticket of waiting) if (ticket.status === "running") offer(ticket.owner, ticket);
  if (overBudget(charter, ledger)) return shifts;

  if (hasMail(charter.lead.name)) offer(charter.lead.name);
  const done = new Set(ledger.tickets.flatMap(({ id, status }) => (status === "done" ? id : [])));
  const ready = waiting.filter(
    ({ status, dependsOn }) => status === "open" && dependsOn.every((id) => done.has(id)),
  );
  for (const ticket of ready) offer(memberNamed(charter, ticket.owner)?.name, ticket);
  for (const ticket of ready) {
    if (memberNamed(charter, ticket.owner)) continue;
    const idle = candidatesFor(charter, ticket).filter(({ name }) => !busy.has(name));
    offer(bestFor(ticket, idle)?.name, ticket);
  }
  for (const { name } of charter.members) if (hasMail(name)) offer(name);
  return shifts;
}

/** After a crash the same member carries on. After a failure, another has its turn if one is idle. */
function bestFor({ setbacks }: Ticket, idle: readonly CrewMember[]): CrewMember | undefined {
  const last = setbacks.at(-1);
  return idle.find(({ name }) => (name === last?.member) === (last?.cause === "died")) ?? idle[0];
}

/** Every ticket that is neither done nor cancelled, with what it waits for. `spent` is why the budget is used up. */
export function blockersIn(charter: Charter, ledger: Ledger, spent: string | undefined): Blocker[] {
  const otherwise = spent ?? "The run was stopped before it was done.";
  return ledger.tickets
    .filter(({ status }) => status !== "done" && status !== "cancelled")
    .map((ticket) => ({
      ticketId: ticket.id,
      reason: whyBlocked(charter, ledger, ticket) ?? otherwise,
    }));
}

function whyBlocked(charter: Charter, ledger: Ledger, ticket: Ticket): string | undefined {
  const standing = (id: string): string => `${id} (${ticketIn(ledger, id)?.status ?? "missing"})`;
  if (ticket.status === "failed") {
    return `It failed ${ticket.failures} time(s). The last: ${ticket.setbacks.at(-1)?.reason}`;
  }
  if (ticket.status === "conflicted") {
    const merger = ledger.tickets.findLast(({ resolves }) => resolves?.ticketId === ticket.id);
    return `It conflicts with the crew branch, and waits for ${standing(merger?.id ?? "a merge")}.`;
  }
  const unmet = ticket.dependsOn.filter((id) => ticketIn(ledger, id)?.status !== "done");
  if (unmet.length > 0) return `It waits for ${unmet.map(standing).join(", ")}.`;
  if (candidatesFor(charter, ticket).length === 0) {
    return `It is for "${ticket.assignee}", which is no longer a member or a role.`;
  }
  return undefined;
}
