import { createConductor } from "continuo";
import { conductorFault, reduceState, type StateAction } from "continuo/conductor";
import fc from "fast-check";
import { expect, it } from "vitest";

const initial = createConductor({ modelId: "sonnet" }).snapshot();
const fault = conductorFault("model", "Two\nlines");
const usage = { ...initial.usage, input: 3 };
const head = { sessionId: "s", leaf: "e" };

const CHANGES: [StateAction, object][] = [
  [{ type: "phase", phase: "tooling" }, { phase: "tooling" }],
  [{ type: "head", head }, { head }],
  [
    { type: "usage", usage, contextTokens: 7 },
    { usage, contextTokens: 7 },
  ],
  [{ type: "model", modelId: "a/b" }, { modelId: "a/b" }],
  [
    { type: "fault", fault },
    { phase: "faulted", fault: { kind: "model", message: "Two lines" } },
  ],
  [{ type: "settled" }, { phase: "idle", fault: undefined }],
];

it("changes only what an action names, in a new frozen object", () => {
  const property = fc.property(fc.array(fc.constantFrom(...CHANGES)), (changes) => {
    let state = initial;
    for (const [action, change] of changes) {
      const after = reduceState(state, action);
      expect(after).toEqual({ ...state, ...change });
      expect(after !== state && Object.isFrozen(after)).toBe(true);
      state = after;
    }
  });
  fc.assert(property, { seed: 1 });
});

it("throws on an unknown action", () => {
  expect(() => reduceState(initial, { type: "other" } as never)).toThrow(/other/);
});
