import type { ApprovalRequest } from "../../conductor/index.js";
import type { AlwaysAllow } from "../contract.js";
import type { Choice } from "../lines/menu.js";

export type Answer = "yes" | "always" | "no" | "instead";

/** The answer that a draft spells. Letters never decide alone: a dialog may open mid-sentence. */
export function answerTyped(draft: string, canRemember: boolean): Answer {
  const word = draft.trim().toLowerCase();
  if (/^(y(es)?)?$/.test(word)) return "yes";
  if (/^no?$/.test(word)) return "no";
  return canRemember && /^a(lways)?$/.test(word) ? "always" : "instead";
}

export function answersTo(
  request: ApprovalRequest,
  draft: string,
  always: AlwaysAllow | undefined,
): (Choice & { readonly answer: Answer })[] {
  const hasReason = answerTyped(draft, always !== undefined) === "instead";
  const offered: [Answer, string | false | undefined][] = [
    ["yes", "Yes"],
    ["always", always && `Always allow ${always.describe(request)}`],
    ["no", "No"],
    ["instead", hasReason && "No, and send what I typed"],
  ];
  return offered.flatMap(([answer, label]) => (label ? [{ answer, label }] : []));
}
