import { untilAborted } from "../../internal/index.js";
import { PROFILE_NAMES, TOOL_CHOICES } from "../blueprint/fields.js";
import { validateSpec } from "../blueprint/validate.js";
import { BlueprintError } from "../blueprint-error.js";
import type { Blueprint, ForgeAnswers, ForgeOptions, ForgeQuestion } from "../contract.js";
import { specFrom } from "./answers.js";

const DEFAULT_PROFILE = "coder";

type Step = Pick<ForgeQuestion, "key" | "prompt" | "choices">;

const STEPS: readonly Step[] = [
  { key: "profile", prompt: "Which profile is closest?", choices: PROFILE_NAMES },
  { key: "name", prompt: "What is the agent's name?" },
  { key: "description", prompt: "What is it for, in one line?" },
  { key: "tools", prompt: "Which tools does it get?", choices: TOOL_CHOICES },
  { key: "model", prompt: "Which model runs it? Leave blank to choose each time." },
  { key: "system", prompt: "What is its system prompt? Leave blank to keep the profile's." },
  { key: "allow", prompt: "What may it do without asking? Such as: edit(src/**), bash(npm test)" },
  { key: "deny", prompt: "What must it never do? Such as: bash(git push), read(.env*)" },
];

/** The blueprint that the answers so far describe, with defaults for the rest. */
export function blueprintFrom(answers: ForgeAnswers): Blueprint {
  return validateSpec({ profile: DEFAULT_PROFILE, ...specFrom(answers) });
}

function defaultOf(key: Step["key"], soFar: Blueprint): string | undefined {
  if (key === "profile") return DEFAULT_PROFILE;
  return key === "name" || key === "description" || key === "tools" ? soFar[key] : undefined;
}

function isMoot(key: Step["key"], soFar: Blueprint): boolean {
  if (key === "deny") return soFar.tools === "none";
  return key === "allow" && (soFar.tools === "none" || soFar.tools === "read-only");
}

type Interviewer = Pick<ForgeOptions, "signal"> &
  Required<Pick<ForgeOptions, "ask" | "maxAttempts">>;

async function withAnswer(
  answers: ForgeAnswers,
  first: ForgeQuestion,
  { ask, maxAttempts, signal }: Interviewer,
): Promise<ForgeAnswers> {
  let question = first;
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    const answer = Promise.resolve(ask(question));
    const next = {
      ...answers,
      [question.key]: await (signal ? untilAborted(answer, signal) : answer),
    };
    try {
      blueprintFrom(next);
      return next;
    } catch (error) {
      if (!(error instanceof BlueprintError) || attempt === maxAttempts) throw error;
      question = { ...first, problem: error.message };
    }
  }
}

/** Asks what `given` leaves open. A bad answer in `given` throws before the first question. */
export async function interview(given: ForgeAnswers, interviewer: Interviewer): Promise<Blueprint> {
  let answers = given;
  for (const step of STEPS) {
    const soFar = blueprintFrom(answers);
    if (given[step.key] !== undefined || isMoot(step.key, soFar)) continue;
    const question = { ...step, default: defaultOf(step.key, soFar) };
    answers = await withAnswer(answers, question, interviewer);
  }
  return blueprintFrom(answers);
}
