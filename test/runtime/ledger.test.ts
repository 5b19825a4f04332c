import { createRunLedger } from "continuo/runtime";
import { expect, it } from "vitest";
import { setup } from "./fixtures.js";

it("holds the latest events in order, and counts those it dropped", async () => {
  const ledger = createRunLedger({ capacity: 4, now: () => 9 });
  const { agent } = setup(["One", "Two"], { ledger });
  await agent.prompt("1");
  expect(ledger.entries().map(({ event }) => event.type)).toEqual([
    "message_end",
    "message_end",
    "turn_end",
  ]);
  await agent.prompt("2");
  expect(ledger.entries().map(({ seq }) => seq)).toEqual([3, 4, 5, 6]);
  expect(ledger.entries(5)).toMatchObject([{ seq: 6, at: 9, event: { type: "turn_end" } }]);
  expect(ledger.dropped()).toBe(2);
});

it("records deltas when asked", async () => {
  const ledger = createRunLedger({ deltas: true });
  await setup(["One"], { ledger }).agent.prompt("1");
  expect(ledger.entries()[1]?.event).toEqual({ type: "text_delta", delta: "One" });
});
