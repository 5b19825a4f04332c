import { type CatalogModel, EFFORTS } from "../../src/gateway/catalog/catalog-model.js";
import type { PerTokenKind } from "../../src/gateway/contract.js";

/** One line of the snapshot; `decodeRow` describes the format. */
export function encodeRow(model: CatalogModel): string {
  const { id, cost, tiers = [], thinking } = model;
  // The row lands in a template literal of a source file.
  if (!/^[\w~@:./+-]+$/.test(id)) throw new Error(`${JSON.stringify(id)} cannot be a model id.`);
  const flags = [
    model.input.includes("image") ? "i" : "",
    thinking?.canDisable ? "o" : "",
    thinking?.prefixBound ? "p" : "",
  ];
  const prices = cost
    ? [encodePrices(cost), ...tiers.map((tier) => `${encodePrices(tier)},${tier.above}`)]
    : [];
  const efforts = thinking?.efforts.map((effort) => EFFORTS.indexOf(effort)).join("");
  return [
    id,
    model.name === id ? "" : model.name,
    model.contextWindow,
    model.maxTokens,
    flags.join(""),
    prices.join(";"),
    efforts ? `${thinking?.style}:${efforts}` : thinking?.style,
    model.api,
  ]
    .join("|")
    .replace(/\|+$/, "");
}

function encodePrices({ input, output, cacheRead, cacheWrite }: PerTokenKind): string {
  return [input, output, cacheRead, cacheWrite].join(",");
}

/** The text of the snapshot module. */
export function renderSnapshot(
  credit: string,
  catalog: ReadonlyMap<string, readonly CatalogModel[]>,
): string {
  const entries = [...catalog].map(
    ([provider, models]) => `  ${provider}: \`\n${models.map(encodeRow).join("\n")}\n\`,\n`,
  );
  return `// Written by \`npm run catalog\`; do not edit.
/*! ${credit} */

/** Each provider's models, one row a line. Text costs almost nothing to load until it is read. */
export const SNAPSHOT: Readonly<Record<string, string>> = {
${entries.join("")}};
`;
}
