import { isRecord } from "../internal/index.js";
import type { ModelSettings } from "./contract.js";

type Rule = readonly [description: string, fits: (value: unknown) => boolean];

const between = (least: number, most: number): Rule => [
  `a number from ${least} to ${most}`,
  (value) => typeof value === "number" && value >= least && value <= most,
];

const RULES: Readonly<Record<keyof ModelSettings, Rule>> = {
  temperature: between(0, 2),
  topP: between(0, 1),
  maxTokens: [
    "a whole number of at least 1",
    (value) => Number.isInteger(value) && Number(value) >= 1,
  ],
  stop: [
    "an array of strings that are not empty",
    (value) =>
      Array.isArray(value) && value.every((item) => typeof item === "string" && item !== ""),
  ],
  toolChoice: [
    '"auto", "none", "required" or { name }',
    (value) =>
      isRecord(value)
        ? typeof value.name === "string"
        : ["auto", "none", "required"].includes(value as string),
  ],
};

const NAMES = Object.keys(RULES) as (keyof ModelSettings)[];

/** What is wrong with a model's settings, as a clause that begins with the setting's name. */
export function settingsProblem(settings: Readonly<Record<string, unknown>>): string | undefined {
  for (const [name, value] of Object.entries(settings)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(RULES, name)) return `${name} is not known. Use one of: ${NAMES.join(", ")}`;
    const [description, fits] = RULES[name as keyof ModelSettings];
    if (!fits(value)) return `${name} must be ${description}`;
  }
  return undefined;
}

/** Whether a choice makes the model call a tool. */
export function forcesCall(choice: ModelSettings["toolChoice"]): boolean {
  return choice === "required" || isRecord(choice);
}

/** The settings among a request's options, without those that are not set. */
export function settingsIn(options: ModelSettings): ModelSettings {
  const settings: Record<string, unknown> = {};
  for (const name of NAMES) if (options[name] !== undefined) settings[name] = options[name];
  return settings;
}

/** Why a choice cannot be met with these tools, as a clause that begins with the setting's name. */
export function choiceProblem(
  choice: ModelSettings["toolChoice"],
  tools: readonly { readonly name: string }[],
): string | undefined {
  if (choice === "required" && tools.length === 0)
    return "toolChoice requires a call, and there are no tools";
  if (isRecord(choice) && !tools.some((tool) => tool?.name === choice.name))
    return `toolChoice names "${choice.name}", which is not among the tools`;
  return undefined;
}
