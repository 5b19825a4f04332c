import type { Api, PerTokenKind } from "../contract.js";
import {
  type CatalogModel,
  EFFORTS,
  type PriceTier,
  type ThinkingControls,
  type ThinkingStyle,
} from "./catalog-model.js";

/**
 * Reads one line of the snapshot: `id|name|window|output limit|flags|prices|thinking|dialect`.
 *
 * - flags: `i` takes images, `o` can turn thinking off, `p` binds thinking to its prefix
 * - prices: `input,output,cacheRead,cacheWrite`, then `;…,above` for each tier
 * - thinking: the style, then `:` and an index into `EFFORTS` for each effort
 */
export function decodeRow(row: string): CatalogModel {
  const [id = "", name, window, limit, flags = "", prices, thinking, api] = row.split("|");
  const [cost, ...tiers] = prices ? prices.split(";") : [];
  return Object.freeze({
    id,
    name: name || id,
    reasoning: Boolean(thinking),
    input: Object.freeze(flags.includes("i") ? (["text", "image"] as const) : (["text"] as const)),
    contextWindow: Number(window),
    maxTokens: Number(limit),
    ...(cost && { cost: Object.freeze(decodePrices(cost)) }),
    ...(tiers.length > 0 && { tiers: tiers.map(decodeTier) }),
    ...(thinking && { thinking: decodeThinking(thinking, flags) }),
    ...(api && { api: api as Api }),
  });
}

function decodePrices(text: string): PerTokenKind {
  const [input = 0, output = 0, cacheRead = 0, cacheWrite = 0] = text.split(",").map(Number);
  return { input, output, cacheRead, cacheWrite };
}

function decodeTier(text: string): PriceTier {
  return { ...decodePrices(text), above: Number(text.split(",").at(-1)) };
}

function decodeThinking(text: string, flags: string): ThinkingControls {
  const [style, indexes = ""] = text.split(":");
  return {
    style: style as ThinkingStyle,
    efforts: EFFORTS.filter((_, index) => indexes.includes(String(index))),
    canDisable: flags.includes("o"),
    prefixBound: flags.includes("p"),
  };
}
