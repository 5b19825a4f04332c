import type { CatalogModel } from "./catalog-model.js";
import { decodeRow } from "./row.js";
import { SNAPSHOT } from "./snapshot.js";

type Models = ReadonlyMap<string, CatalogModel>;

// Only a memo of constant data: nothing is ever registered here.
const decoded = new Map<string, Models>();

/** A provider's models by their own ids, decoded on first use. Empty if the catalog has none. */
export function catalogModels(provider: string): Models {
  const rows = Object.hasOwn(SNAPSHOT, provider) ? SNAPSHOT[provider] : undefined;
  if (rows === undefined) return new Map();
  const models = decoded.get(provider) ?? decodeRows(rows);
  decoded.set(provider, models);
  return models;
}

function decodeRows(rows: string): Models {
  const models = rows.trim().split("\n").map(decodeRow);
  return new Map(models.map((model) => [model.id, model]));
}
