import { rules } from "../../capabilities/index.js";
import { isRecord, oneLine } from "../../internal/index.js";
import type { BlueprintTools, ProfileName } from "../contract.js";

// Each reader returns a field in its one stored form, or throws what is wrong with it.

export const FORMAT_VERSION = 1;
export const PROFILE_NAMES: readonly ProfileName[] = ["coder", "researcher", "reviewer"];
export const TOOL_CHOICES: readonly BlueprintTools[] = ["none", "read-only", "coding", "all"];
export const VERDICTS = ["allow", "ask", "deny"] as const;

const MAX_DESCRIPTION = 1024;
const MAX_SYSTEM = 200_000;
const MAX_RULES = 1000;

function shown(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (isRecord(value)) return "a mapping";
  return typeof value === "string" ? JSON.stringify(oneLine(value, 80)) : String(value);
}

function text(value: unknown, maxLength: number): string {
  if (typeof value !== "string") throw new Error(`must be text, not ${shown(value)}.`);
  const trimmed = value.replace(/\r\n?/g, "\n").trim();
  if (trimmed.length <= maxLength) return trimmed;
  throw new Error(`has ${trimmed.length} characters, and the limit is ${maxLength}.`);
}

function oneOf<Choice extends string>(choices: readonly Choice[], value: unknown): Choice {
  const typed = typeof value === "string" && value.trim().toLowerCase();
  const choice = choices.find((each) => each === typed);
  if (choice) return choice;
  throw new Error(`must be one of ${choices.join(", ")}, not ${shown(value)}.`);
}

export function readVersion(value: unknown): void {
  if (Number(value) === FORMAT_VERSION) return;
  throw new Error(`is ${shown(value)}, but this release reads only version ${FORMAT_VERSION}.`);
}

export function readProfile(value: unknown): ProfileName {
  return oneOf(PROFILE_NAMES, value);
}

export function readName(value: unknown): string {
  const name = text(value, 64).normalize();
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*$/u.test(name)) return name;
  throw new Error(`must be letters, digits, "-" and "_", as in "test-fixer", not ${shown(name)}.`);
}

export function readDescription(value: unknown): string {
  const line = oneLine(text(value, MAX_DESCRIPTION), MAX_DESCRIPTION);
  if (line === "") throw new Error("must have some words.");
  return line;
}

export function readSystem(value: unknown): string {
  return text(value, MAX_SYSTEM);
}

export function readTools(value: unknown): BlueprintTools {
  return oneOf(TOOL_CHOICES, value);
}

export function readModel(value: unknown): string {
  const model = text(value, 512);
  if (!/[\s\p{Cc}]/u.test(model)) return model;
  throw new Error(`must be an id such as "anthropic/claude-sonnet-5", not ${shown(model)}.`);
}

export function readRules(verdict: (typeof VERDICTS)[number], value: unknown): string[] {
  const list: unknown[] = Array.isArray(value) ? value : [value];
  if (list.length > MAX_RULES) throw new Error(`has more than ${MAX_RULES} rules.`);
  const patterns = list.map((each) => {
    if (typeof each === "string") return text(each, 1024);
    throw new Error(`must list patterns, not ${shown(each)}. Quote a pattern that holds ": ".`);
  });
  rules({ [verdict]: patterns });
  return [...new Set(patterns)];
}
