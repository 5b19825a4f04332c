import {
  cadence,
  idleSnapshot,
  type RunEffect,
  type RunEvent,
  type RunSnapshot,
} from "continuo/runtime";
import fc from "fast-check";
import { expect, it } from "vitest";
import { call, expectPaired, reply, said, usage, user } from "../fixtures.js";

const tools = [{ name: "read", readOnly: true }, { name: "write" }];
const MAX_CONCURRENT = 2;

function freeze<T>(value: T): T {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  for (const field of Object.values(Object.freeze(value))) freeze(field);
  return value;
}

/** Plays the driver, answering pending effects in any order and checking every step. */
class World {
  run: RunSnapshot = idleSnapshot([], { maxTurns: 6, maxConcurrentTools: MAX_CONCURRENT });
  pending: RunEffect[] = [];
  active = false;
  ran = new Set<object>();
  running = new Map<string, string>();
  announced = new Set<string>();
  appended: unknown[] = [];

  feed(event: RunEvent) {
    const input = freeze({ ...event, at: 1 });
    const step = cadence(freeze(this.run), input);
    this.run = step.snapshot;
    for (const effect of step.effects) this.perform(effect);
    expect(this.run.turns).toBeLessThanOrEqual(6);
  }

  perform(effect: RunEffect) {
    expect(this.active).toBe(true);
    if (effect.type === "persist") return;
    if (effect.type === "publish") {
      const { event } = effect;
      if (event.type === "message_end") this.appended.push(event.message);
      if (event.type === "tool_start") this.announced.add(event.id);
      if (event.type === "tool_end") {
        expect(this.announced.delete(event.id)).toBe(true);
        this.running.delete(event.id);
      }
      return;
    }
    if (effect.type === "finish") {
      expect(this.announced.size).toBe(0);
      if (!this.run.paused && this.run.fault?.code !== "host") expectPaired(this.run.messages);
      [this.active, this.pending] = [false, []];
      return;
    }
    if (effect.type === "invoke_model") expectPaired(this.run.messages);
    if (effect.type === "run_tool") this.start(effect.call);
    this.pending.push(effect);
  }

  start(started: ReturnType<typeof call>) {
    expect(this.ran.has(started)).toBe(false);
    expect(this.run.fault).toBeUndefined();
    this.ran.add(started);
    const names = [...this.running.set(started.id, started.name).values()];
    expect(names.length).toBeLessThanOrEqual(names.includes("write") ? 1 : MAX_CONCURRENT);
  }

  answer(effect: RunEffect, dice: number): RunEvent {
    const rare = dice % 11;
    const outcome = { ...said("out"), isError: rare > 7, fatal: rare === 2 };
    if (effect.type === "cancel_tools") return { type: "grace_elapsed" };
    if (effect.type === "run_tool") return { type: "tool_settled", id: effect.call.id, outcome };
    if (effect.type === "invoke_model") {
      const names = ["read", "read", "write", "missing"];
      const made = Array.from({ length: dice % 6 }, (_, n) =>
        call(`c${n % 3}`, names[(dice >> (2 * n)) % 4]),
      );
      const message = reply([{ type: "text", text: "Hi" }, ...made], {
        usage: usage({ input: 1 }),
        stopReason: rare === 1 ? "length" : "stop",
      });
      return rare
        ? { type: "replied", message, tools }
        : { type: "model_failed", error: "down", partial: message };
    }
    if (rare === 0) return { type: "host_failed", error: "hook" };
    const verdict = rare === 1 ? "pause" : "proceed";
    if (effect.type !== "gate_tool") return { type: "model_gated", verdict };
    return {
      type: "tool_gated",
      id: effect.call.id,
      verdict: rare === 2 || rare === 9 ? outcome : verdict,
    };
  }

  act(choice: number, dice: number) {
    if (!this.active) {
      this.active = true;
      this.feed(choice % 2 ? { type: "continue", tools } : { type: "prompt", message: user("Go") });
    } else if (choice === 0) this.feed({ type: "abort" });
    else if (choice === 1) this.feed({ type: "tool_settled", id: "stale", outcome: said("late") });
    else {
      // A run that is under way always waits for something, so it cannot hang.
      const [effect] = this.pending.splice(choice % this.pending.length, 1);
      if (!effect) throw new Error("The run is stuck.");
      this.feed(this.answer(effect, dice));
    }
  }
}

it("ends every run, pairs every call and starts none twice, whatever happens in any order", () => {
  const moves = fc.array(fc.tuple(fc.nat(24), fc.nat(1 << 20)), { minLength: 30, maxLength: 60 });
  let started = 0;
  fc.assert(
    fc.property(moves, (script) => {
      const world = new World();
      for (const [choice, dice] of script) world.act(choice, dice);
      for (let spare = 0; world.active && spare < 200; spare++) world.act(2, 6);
      expect(world.active).toBe(false);
      expect(world.appended).toEqual(world.run.messages);
      started += world.ran.size;
    }),
    { seed: 7, numRuns: 100 },
  );
  expect(started).toBeGreaterThan(200);
});

it.each<RunEvent>([
  { type: "abort" },
  { type: "grace_elapsed" },
  { type: "model_gated", verdict: "proceed" },
  { type: "replied", message: reply("late"), tools },
  { type: "tool_settled", id: "a", outcome: said("late") },
])("ignores $type while idle", (event) => {
  const idle = idleSnapshot();
  expect(cadence(idle, { ...event, at: 0 })).toEqual({ snapshot: idle, effects: [] });
});
