import { isRecord } from "../../internal/index.js";
import { isBlank } from "../blueprint/validate.js";
import { BlueprintError } from "../blueprint-error.js";
import type { ForgeAnswers } from "../contract.js";

/** A comma inside a rule's parentheses, as in `edit(*.{js,ts})`, separates nothing. */
function splitRules(line: string): string[] {
  const patterns: string[] = [];
  let depth = 0;
  for (const piece of line.split(",")) {
    patterns.push(depth > 0 ? `${patterns.pop()},${piece}` : piece);
    depth += piece.split("(").length - piece.split(")").length;
  }
  return patterns.filter((pattern) => !isBlank(pattern));
}

function listOf(answer: ForgeAnswers["allow"]): ForgeAnswers["allow"] {
  return typeof answer === "string" ? splitRules(answer) : answer;
}

/** The unvalidated spec that some answers amount to. A blank answer is no answer. */
export function specFrom(answers: ForgeAnswers): Record<string, unknown> {
  if (!isRecord(answers)) throw new BlueprintError([{ message: "Answers must be an object." }]);
  const { allow, deny, ...rest } = answers;
  const given = Object.entries(rest).filter(([, answer]) => !isBlank(answer));
  return {
    ...Object.fromEntries(given),
    permissions: { allow: listOf(allow), deny: listOf(deny) },
  };
}
