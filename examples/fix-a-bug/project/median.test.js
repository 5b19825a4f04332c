import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "./median.js";

test("takes the mean of the two middle values", () => {
  assert.equal(median([4, 1, 3, 2]), 2.5);
});

test("handles values of different lengths", () => {
  assert.equal(median([90, 120, 35]), 90);
});
