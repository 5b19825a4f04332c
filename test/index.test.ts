import { readFileSync } from "node:fs";
import * as root from "continuo";
import type * as Conductor from "continuo/conductor";
import { FAULT_KINDS, QUEUE_MODES, SIGNAL_KINDS } from "continuo/conductor";
import type { KnownProvider } from "continuo/gateway";
import { expect, expectTypeOf, it } from "vitest";

it("exports four values from the root, with the manifest's version", () => {
  expect(Object.keys(root).sort()).toEqual(["VERSION", "createConductor", "defineTool", "toolBox"]);
  expect(root.VERSION).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
});

it("lists every kind of signal, fault and queue mode", () => {
  expect(SIGNAL_KINDS.join(" ")).toBe(
    "prompt text thinking tool_start tool_end turn_end persisted compacted fault queue idle",
  );
  expect(FAULT_KINDS).toEqual(["model", "tool", "persistence", "aborted", "overflow"]);
  expect(QUEUE_MODES).toEqual(["steer", "followUp"]);
});

// The compiler checks these, when CI runs it on the tests.
it("has an exported name for every piece of the contract", () => {
  expectTypeOf<Conductor.SessionSignal>().toEqualTypeOf<
    | Conductor.PromptSignal
    | Conductor.TextSignal
    | Conductor.ThinkingSignal
    | Conductor.ToolStartSignal
    | Conductor.ToolEndSignal
    | Conductor.TurnEndSignal
    | Conductor.PersistedSignal
    | Conductor.CompactedSignal
    | Conductor.FaultSignal
    | Conductor.QueueSignal
    | Conductor.IdleSignal
  >();
  expectTypeOf<Conductor.StateAction>().toEqualTypeOf<
    | Conductor.PhaseAction
    | Conductor.HeadAction
    | Conductor.UsageAction
    | Conductor.ModelAction
    | Conductor.FaultAction
    | Conductor.SettledAction
  >();
  expectTypeOf<Conductor.SignalKind>().toEqualTypeOf<Conductor.SessionSignal["kind"]>();
  expectTypeOf<Conductor.SignalOf<"text">>().toEqualTypeOf<Conductor.TextSignal>();
  expectTypeOf<Conductor.SignalHandler>().parameter(0).toEqualTypeOf<Conductor.SessionSignal>();
  expectTypeOf<Conductor.FaultKind>().toEqualTypeOf<Conductor.ConductorFault["kind"]>();
  expectTypeOf<Conductor.ConductorPhase>().toEqualTypeOf<Conductor.ConductorState["phase"]>();
  expectTypeOf<Conductor.SessionHead>().toEqualTypeOf<Conductor.ConductorState["head"]>();
  expectTypeOf<Conductor.TokenTally>().toEqualTypeOf<Conductor.SessionStats["tokens"]>();
  expectTypeOf<Conductor.TranscriptRole>().toEqualTypeOf<Conductor.TranscriptEntry["role"]>();
  expectTypeOf<Conductor.TranscriptSchema>().toEqualTypeOf<"indus/transcript@1">();
  expectTypeOf<"anthropic">().toExtend<KnownProvider>();
});
