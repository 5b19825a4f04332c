import { isRecord } from "../../internal/index.js";
import type { JsonSchema } from "../contract.js";
import { asFields, asList } from "../json.js";

const SCHEMA_MAPS = ["properties", "patternProperties", "$defs", "definitions"];
const SCHEMA_HOLDERS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];
const MAX_ROOT_DEPTH = 8;

const adapted = new WeakMap<JsonSchema, JsonSchema>();

/**
 * A tool's schema in a form that every dialect takes: a plain object at the root, `items` on every
 * array, and `enum` for `const`. It may accept more than the original, which the tool still checks.
 */
export function portableSchema(schema: JsonSchema): JsonSchema {
  const portable = adapted.get(schema) ?? asFields(adaptKeywords(objectRoot(schema, schema, 0)));
  adapted.set(schema, portable);
  return portable;
}

/** Folds a root's reference and its unions into one object. */
function objectRoot(schema: JsonSchema, document: JsonSchema, depth: number): JsonSchema {
  const { $ref, allOf, anyOf, oneOf, not: _not, enum: _enum, const: _const, ...rest } = schema;
  const fold = (parts: readonly unknown[]): JsonSchema[] =>
    depth < MAX_ROOT_DEPTH
      ? parts.map((part) => objectRoot(asFields(part), document, depth + 1))
      : [];
  const all = [rest, ...fold([...asList(allOf), ...($ref ? [pointedAt($ref, document)] : [])])];
  const choices = fold([...asList(anyOf), ...asList(oneOf)]);

  const common = asList(choices[0]?.required).filter((name) =>
    choices.every((choice) => asList(choice.required).includes(name)),
  );
  const required = [...new Set([...all.flatMap((part) => asList(part.required)), ...common])];
  const properties = mergeProperties([...all, ...choices]);
  return { ...rest, type: "object", properties, ...(required.length > 0 && { required }) };
}

function mergeProperties(parts: readonly JsonSchema[]): JsonSchema {
  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, form] of parts.flatMap((part) => Object.entries(asFields(part.properties)))) {
    forms.set(name, (forms.get(name) ?? new Map()).set(JSON.stringify(form), form));
  }
  return Object.fromEntries(
    [...forms].map(([name, distinct]) => {
      const anyOf = [...distinct.values()];
      return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }];
    }),
  );
}

function pointedAt(reference: unknown, document: JsonSchema): unknown {
  const steps = String(reference).split("/").slice(1);
  return steps.reduce<unknown>(
    (node, step) => asFields(node)[step.replaceAll("~1", "/").replaceAll("~0", "~")],
    document,
  );
}

function adaptKeywords(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(adaptKeywords);
  if (!isRecord(schema)) return schema;
  const { $schema: _dialect, const: only, ...result } = schema;
  if (only !== undefined) result.enum = [only];
  if ([result.type].flat().includes("array")) result.items ??= {};
  for (const keyword of SCHEMA_HOLDERS) {
    if (keyword in result) result[keyword] = adaptKeywords(result[keyword]);
  }
  for (const keyword of SCHEMA_MAPS) {
    if (!isRecord(result[keyword])) continue;
    const entries = Object.entries(result[keyword]);
    result[keyword] = Object.fromEntries(
      entries.map(([name, part]) => [name, adaptKeywords(part)]),
    );
  }
  return result;
}
