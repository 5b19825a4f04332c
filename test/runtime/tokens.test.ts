import { estimateContext, estimateTokens } from "continuo/runtime";
import { expect, it } from "vitest";
import { call, reply, result, tool, usage, user } from "./fixtures.js";

const measured = reply("Hi", { usage: usage({ input: 100, cacheRead: 900, output: 50 }) });
const fresh = result("a", "x".repeat(4000));

it("weighs dense scripts, arguments and images, but not details", () => {
  expect(estimateTokens(user("x".repeat(400)))).toBe(104);
  expect(estimateTokens(user("語".repeat(400)))).toBe(304);
  expect(estimateTokens(reply([call("a", "w", { text: "x".repeat(400) })]))).toBeGreaterThan(100);
  const image = { type: "image", data: "x".repeat(100_000), mimeType: "image/png" } as const;
  expect(estimateTokens({ ...user(""), content: [image] })).toBe(1604);
  expect(estimateTokens(Object.assign({ details: "x".repeat(400) }, fresh))).toBe(1004);
});

it("trusts the latest reported usage and estimates only what is newer", () => {
  const cut = reply("", { stopReason: "aborted", usage: usage({ input: 5 }) });
  const messages = [user("x".repeat(99_999)), measured, fresh, cut, reply("")];
  expect(estimateContext({ system: "Counted already", messages })).toBe(1050 + 1004 + 4 + 4);
});

it("estimates everything when the usage is from before trustFrom", () => {
  const conversation = { system: "x".repeat(400), tools: [tool("t")], messages: [measured, fresh] };
  expect(estimateContext(conversation, { trustFrom: 1 })).toBe(100 + 5 + 5 + 1004);
});
