import { expect, test } from "vitest";
import {
  CURATED_MODELS,
  catalogModels,
  MODEL_ALIASES,
} from "../../../src/gateway/catalog/index.js";
import { SNAPSHOT } from "../../../src/gateway/catalog/snapshot.js";

const PROVIDERS = Object.keys(SNAPSHOT);

test("decodes a provider once, and has nothing for any other name", () => {
  expect(catalogModels("anthropic")).toBe(catalogModels("anthropic"));
  for (const name of ["ollama", "constructor", ""]) expect(catalogModels(name).size).toBe(0);
});

test("has every curated model and alias, and a curated model for each provider", () => {
  const ids = PROVIDERS.flatMap((provider) =>
    [...catalogModels(provider).keys()].map((id) => `${provider}/${id}`),
  );
  expect(ids).toEqual(expect.arrayContaining([...CURATED_MODELS]));
  expect(CURATED_MODELS).toEqual(expect.arrayContaining(Object.values(MODEL_ALIASES)));
  expect(new Set(CURATED_MODELS.map((id) => id.split("/")[0]))).toEqual(new Set(PROVIDERS));
});

test("holds only models whose figures make sense", () => {
  const models = PROVIDERS.flatMap((provider) => [...catalogModels(provider).values()]);
  const odd = models.filter(({ maxTokens, contextWindow, cost, tiers = [], thinking }) => {
    const named = thinking?.style === "effort" || thinking?.style === "adaptive";
    return !(
      maxTokens > 0 &&
      maxTokens <= contextWindow &&
      Object.values(cost ?? {}).every((price) => price >= 0) &&
      tiers.every((tier) => tier.above > 0 && tier.input > 0) &&
      named === Boolean(thinking?.efforts.length)
    );
  });
  expect(odd).toEqual([]);
});
