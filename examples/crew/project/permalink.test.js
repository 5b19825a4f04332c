import assert from "node:assert/strict";
import { test } from "node:test";
import { permalink } from "./permalink.js";

test("joins the date's path and the title's slug", () => {
  const post = { title: "Crème Brûlée, Again!", published: new Date("2026-03-07T12:00:00Z") };
  assert.equal(permalink(post), "/2026/03/07/creme-brulee-again");
});
