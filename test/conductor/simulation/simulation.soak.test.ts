import { expect, it } from "vitest";
import { survivesKills } from "./kills.js";
import { simulateSeeds } from "./simulate.js";

const batches = Array.from({ length: 10 }, (_, index) => index);
const timeout = 30 * 60_000;

it.for(batches)("keeps every promise for 1,000 seeds, batch %i", { timeout }, async (batch) => {
  const { violations } = await simulateSeeds(batch * 1000, 1000);
  expect(violations).toEqual([]);
});

it.for(batches)("survives 20 real kills, batch %i", { timeout }, async (batch) => {
  const { interruptions, effects } = await survivesKills(20, batch);
  expect(interruptions).toBeGreaterThan(0);
  expect(effects).toBeGreaterThan(0);
});
