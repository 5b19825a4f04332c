import type { Ticket } from "../contract/board.js";
import type { CrewLimits, CrewMember } from "../contract/options.js";

/** The senders of mail that are not members. */
export const USER = "user";
export const BOARD = "board";

/** The part of a crew's definition that decisions rest on. */
export type Charter = {
  readonly members: readonly CrewMember[];
  readonly lead: CrewMember;
  readonly limits: Required<CrewLimits>;
};

/** A stored name may have left the roster since. */
export function memberNamed(
  { members }: Charter,
  name: string | undefined,
): CrewMember | undefined {
  return members.find((member) => member.name === name);
}

/** Who may take a ticket. The lead is kept free to steer, unless it is named or alone. */
export function candidatesFor(
  charter: Charter,
  { assignee }: Pick<Ticket, "assignee">,
): readonly CrewMember[] {
  const { members } = charter;
  if (assignee === undefined) return members.length > 1 ? members.slice(1) : members;
  const named = memberNamed(charter, assignee);
  return named ? [named] : members.filter(({ role }) => role === assignee);
}
