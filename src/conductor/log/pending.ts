import type { ApprovalRequest } from "../contract/inputs.js";
import { TRANSCRIPT_SCHEMA } from "../contract/transcript.js";
import type { Wait } from "../contract/waits.js";
import type { SessionLog, SubAgentLog } from "./fold.js";
import type { Journal } from "./journal.js";
import type { Fact } from "./records.js";

/** A session's own log, or that of a sub-agent and the way down to it. */
export type Scope = { readonly log: SessionLog; readonly path: readonly SubAgentLog[] };

/** What is unanswered, as the session's host sees it. */
export type Pending = { readonly approvals: ApprovalRequest[]; readonly waits: Wait[] };

/** The log, and those of its unfinished sub-agents at any depth. */
export function scopesOf(log: SessionLog, path: Scope["path"] = []): Scope[] {
  const below = [...log.subAgents.values()].flatMap((sub) => scopesOf(sub.log, [...path, sub]));
  return [{ log, path }, ...below];
}

/** The durable calls that may still be answered, by call id. */
export function journalsIn({ calls, turn }: SessionLog): [string, Journal][] {
  if (turn !== "running") return [];
  const journals: [string, Journal][] = [];
  for (const [id, { journal }] of calls) if (journal) journals.push([id, journal]);
  return journals;
}

/** `"turn"` leaves out background work, which holds up no turn. */
export function pendingIn(root: SessionLog, of: "turn" | "session"): Pending {
  const pending: Pending = { approvals: [], waits: [] };
  if (root.subAgents.size === 0 && !root.mayWait) return pending;
  for (const { log, path } of scopesOf(root)) {
    const top = path[0]?.place;
    const isOfTurn = top?.background === undefined;
    if (isOfTurn ? root.turn !== "running" : of === "turn") continue;
    const origin = path.map(({ place }) => place.origin).join("/");
    const seen = <T>(own: T): T => (top ? { ...own, callId: top.callId, origin } : own);
    for (const request of log.undecided) pending.approvals.push(seen(request));
    for (const [, { waits }] of journalsIn(log)) {
      for (const { wait } of waits.values()) pending.waits.push(seen(wait));
    }
  }
  return pending;
}

/** Whether the turn has asked something that nobody has answered. */
export function isAwaiting(log: SessionLog): boolean {
  const { approvals, waits } = pendingIn(log, "turn");
  return approvals.length + waits.length > 0;
}

/** The fact that puts another into a scope's log. */
export function within({ path }: Pick<Scope, "path">, fact: Fact): Fact {
  const [outer, ...inner] = path;
  if (!outer) return fact;
  const record = { schema: TRANSCRIPT_SCHEMA, ...within({ path: inner }, fact) };
  return { kind: "sub_agent", ...outer.place, records: [record] };
}
