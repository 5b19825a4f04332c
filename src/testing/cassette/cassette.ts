import { readFile } from "node:fs/promises";
import type { Emission, GatewayErrorInit } from "../../gateway/index.js";
import { codeOf, isRecord, messageOf } from "../../internal/index.js";

export const CASSETTE_SCHEMA = "continuo/cassette@1";

/** An emission as plain JSON. */
export type RecordedEmission =
  | Exclude<Emission, { type: "error" }>
  | { readonly type: "error"; readonly error: GatewayErrorInit };

/** One request and its reply. */
export type Exchange = {
  /** How many leading lines the request shares with the one before, so that size stays linear. */
  readonly kept: number;
  /** The rest of the request's lines. */
  readonly request: readonly string[];
  readonly emissions: readonly RecordedEmission[];
};

export type Cassette = {
  readonly schema: typeof CASSETTE_SCHEMA;
  readonly exchanges: readonly Exchange[];
};

/** Settings of a recording, and of its replay. */
export type CassetteOptions = {
  /**
   * Text that differs from run to run, such as a temporary folder, by name. The cassette holds
   * `{{name}}`, and a replay fills in its own value.
   */
  readonly placeholders?: Readonly<Record<string, string>>;
  /** Text to keep out of the cassette, beside the keys that are found by themselves. */
  readonly secrets?: readonly string[];
};

function isExchange(value: unknown): value is Exchange {
  if (!isRecord(value) || !Number.isInteger(value.kept)) return false;
  const { request, emissions } = value;
  return (
    Array.isArray(request) &&
    request.every((line) => typeof line === "string") &&
    Array.isArray(emissions) &&
    emissions.every((emission) => isRecord(emission) && typeof emission.type === "string")
  );
}

export async function readCassette(file: string): Promise<readonly Exchange[]> {
  let cassette: unknown;
  try {
    cassette = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (cause) {
    const reason = codeOf(cause) === "ENOENT" ? "record it with recordModel()" : messageOf(cause);
    throw new Error(`Cannot read the cassette ${file}: ${reason}.`, { cause });
  }
  const { schema, exchanges } = isRecord(cassette) ? cassette : {};
  if (schema !== CASSETTE_SCHEMA) {
    throw new Error(`${file} has the schema ${JSON.stringify(schema)}, not "${CASSETTE_SCHEMA}".`);
  }
  if (!Array.isArray(exchanges) || !exchanges.every(isExchange)) {
    throw new Error(`The cassette ${file} is damaged. Record it again.`);
  }
  return exchanges;
}
