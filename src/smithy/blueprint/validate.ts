import { isRecord, messageOf } from "../../internal/index.js";
import { BlueprintError } from "../blueprint-error.js";
import type { AgentSpec, Blueprint, BlueprintPermissions, BlueprintProblem } from "../contract.js";
import { PROFILES } from "../profiles.js";
import * as fields from "./fields.js";

const KEYS = [
  "version",
  "profile",
  "name",
  "description",
  "tools",
  "model",
  "permissions",
  "system",
];
const MISSING = {
  name: "is missing.",
  description: "is missing. Say in one line what the agent is for.",
  system: "is missing. In a file, the system prompt is the text below the front matter.",
};

type Read = <T>(key: string, reader: (value: unknown) => T) => T | undefined;

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && !value.trim());
}

/** Reads a mapping's keys in any letter case, noting every problem and not only the first. */
function mapping(
  value: unknown,
  known: readonly string[],
  problems: BlueprintProblem[],
  parent?: string,
): Read {
  const note = (key: string, message: string): void =>
    void problems.push({ key: parent ? `${parent}.${key}` : key, message });
  const entries = new Map<string, unknown>();
  if (!isRecord(value)) throw new Error(`must be a mapping with the keys ${known.join(", ")}.`);
  for (const [written, each] of Object.entries(value)) {
    const key = written.toLowerCase();
    if (!known.includes(key)) note(written, `is not a key. The keys are ${known.join(", ")}.`);
    else if (entries.has(key)) note(key, "is given twice.");
    entries.set(key, each);
  }
  return (key, reader) => {
    try {
      return isBlank(entries.get(key)) ? undefined : reader(entries.get(key));
    } catch (error) {
      note(key, messageOf(error));
      return undefined;
    }
  };
}

/** Both sets of rules, without repeats. */
export function mergePermissions(
  first: Partial<BlueprintPermissions> = {},
  second: Partial<BlueprintPermissions> = {},
): BlueprintPermissions {
  const both = (verdict: keyof BlueprintPermissions): string[] => [
    ...new Set([...(first[verdict] ?? []), ...(second[verdict] ?? [])]),
  ];
  return { allow: both("allow"), ask: both("ask"), deny: both("deny") };
}

function readPermissions(value: unknown, problems: BlueprintProblem[]): AgentSpec["permissions"] {
  const read = mapping(value, fields.VERDICTS, problems, "permissions");
  const [allow, ask, deny] = fields.VERDICTS.map((verdict) =>
    read(verdict, (list) => fields.readRules(verdict, list)),
  );
  return { allow, ask, deny };
}

/** Makes a blueprint of untrusted data, or throws a `BlueprintError` with all that is wrong. */
export function validateSpec(spec: unknown, file?: string): Blueprint {
  if (!isRecord(spec)) {
    throw new BlueprintError([{ message: "A blueprint needs keys such as name and tools." }], file);
  }
  const problems: BlueprintProblem[] = [];
  const read = mapping(spec, KEYS, problems);
  read("version", fields.readVersion);
  // Keys of a newer format would only look like mistakes.
  const wrongVersion = problems.filter(({ key }) => key === "version");
  if (wrongVersion.length > 0) throw new BlueprintError(wrongVersion, file);

  const profile = read("profile", fields.readProfile);
  const base = profile && PROFILES[profile];
  const required = (key: keyof typeof MISSING, reader: (value: unknown) => string): string => {
    const value = read(key, reader) ?? base?.[key];
    const isExplained = problems.some((each) => each.key === key || each.key === "profile");
    if (value === undefined && !isExplained) problems.push({ key, message: MISSING[key] });
    return value ?? "";
  };
  const model = read("model", fields.readModel);
  const permissions = read("permissions", (value) => readPermissions(value, problems));
  const blueprint: Blueprint = {
    name: required("name", fields.readName),
    description: required("description", fields.readDescription),
    system: required("system", fields.readSystem),
    tools: read("tools", fields.readTools) ?? base?.tools ?? "read-only",
    ...(model && { model }),
    permissions: mergePermissions(base?.permissions, permissions),
  };
  if (problems.length > 0) throw new BlueprintError(problems, file);
  return blueprint;
}

/**
 * Merges a spec over its profile and validates the result. Throws a `BlueprintError`.
 *
 * @example
 * ```ts
 * const fixer = defineAgent({ profile: "coder", name: "fixer", permissions: { allow: ["edit(src/**)"] } });
 * ```
 */
export function defineAgent(spec: AgentSpec): Blueprint {
  return validateSpec(spec);
}
