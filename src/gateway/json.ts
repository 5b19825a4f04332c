import { isRecord } from "../internal/index.js";

/** A JSON object from a provider, of which nothing is assumed. */
export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = Object.freeze({});
const NO_ITEMS: readonly unknown[] = Object.freeze([]);

// JSON.stringify escapes a surrogate only when it is alone. Escaped backslashes are stepped over.
const LONE_SURROGATE = /\\(?:\\|ud[89a-f][\da-f]{2})/g;

/** JSON in which every lone surrogate has become U+FFFD. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  return json.replace(LONE_SURROGATE, (match) => (match === "\\\\" ? match : "\ufffd"));
}

/** The parsed value, or undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// Vendors omit fields, or send null, where others send a value. These read any of that as empty.

export function asFields(value: unknown): Fields {
  return isRecord(value) ? value : NO_FIELDS;
}

export function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NO_ITEMS;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function asCount(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? value : undefined;
}
