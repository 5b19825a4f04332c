import type { GatewayOptions } from "../../gateway/index.js";
import type { CassetteOptions } from "./cassette.js";

const SECRET_NAME = /key|token|secret|password|credential|authorization|cookie/i;
/** Anything shorter is likelier a setting than a key, and masking it would garble the cassette. */
const SHORTEST_KEY = 8;

export type Rewrite = (text: string) => string;

/** The keys that a request's options give away: configured ones, headers and the environment. */
export function keysIn({ providers = {}, env = process.env }: GatewayOptions): string[] {
  const configured = Object.values(providers).flatMap(({ apiKey, headers, awsCredentials }) => [
    { apiKey },
    headers,
    typeof awsCredentials === "function" ? undefined : awsCredentials,
  ]);
  return [env, ...configured]
    .flatMap((values) => Object.entries(values ?? {}))
    .flatMap(([name, value]) => (value && SECRET_NAME.test(name) ? [value] : []))
    .map((value) => value.replace(/^Bearer /i, ""))
    .filter((value) => value.length >= SHORTEST_KEY);
}

/** Replaces in one pass, longest match first, so that no replacement is itself replaced. */
function replacing(replacements: ReadonlyMap<string, string>): Rewrite {
  const sought = [...replacements.keys()].filter(Boolean).sort((a, b) => b.length - a.length);
  if (sought.length === 0) return (text) => text;
  const escaped = sought.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const pattern = new RegExp(escaped.join("|"), "g");
  return (text) => text.replace(pattern, (found) => replacements.get(found) ?? found);
}

/** Takes secrets and run-specific text out, also where they stand inside JSON. */
export function masking(options: CassetteOptions, keys: Iterable<string>): Rewrite {
  const { placeholders = {}, secrets = [] } = options;
  const masks = [
    ...[...keys, ...secrets].map((secret) => [secret, "[secret]"] as const),
    ...Object.entries(placeholders).map(([name, value]) => [value, `{{${name}}}`] as const),
  ];
  const inJson = masks.map(([text, mask]) => [JSON.stringify(text).slice(1, -1), mask] as const);
  return replacing(new Map([...inJson, ...masks]));
}

/** Puts this run's values into the placeholders. */
export function filling({ placeholders = {} }: CassetteOptions): Rewrite {
  const entries = Object.entries(placeholders);
  return replacing(new Map(entries.map(([name, value]) => [`{{${name}}}`, value])));
}

/** A JSON copy with every string rewritten. */
export function rewritten<T>(value: T, rewrite: Rewrite): T {
  return JSON.parse(JSON.stringify(value), (_, leaf: unknown) =>
    typeof leaf === "string" ? rewrite(leaf) : leaf,
  );
}
