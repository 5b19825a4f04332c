import { memoryStore } from "continuo/conductor";
import { describe, expect, it, vi } from "vitest";
import { Bell } from "../../src/workers/bell.js";
import type { Command } from "../../src/workers/sessions/commands.js";
import { Courier } from "../../src/workers/sessions/courier.js";
import type { Inbox, Letter } from "../../src/workers/sessions/inbox.js";
import { Tenure } from "../../src/workers/sessions/tenure.js";
import { type Brain, echo, hangsOn, sessionsOf, storedTexts } from "./support.js";

const submit = (input: string): Command => ({
  kind: "submit",
  input,
  mode: "followUp",
  options: { requestId: input },
});
const [abort, clearQueue] = [{ kind: "abort" }, { kind: "clearQueue" }] as const;
const startOver = { kind: "fork", entryId: null } as const;

/** A session's log and inbox, and workers that die at a given write to either. */
function setUp(...commands: Command[]) {
  const store = memoryStore();
  const letters = commands.map((command, n): Letter => ({ id: `${n}`, command, spent: false }));
  const errors: unknown[] = [];
  const change = (id: string, how: Partial<Letter>) =>
    letters.splice(Number(id), 1, { ...(letters[Number(id)] as Letter), ...how });
  const bell = new Bell();

  async function work(brain: Brain, diesAt = Infinity) {
    let writes = 0;
    const write = async (action: () => unknown) => {
      if (writes++ >= diesAt) throw { code: "conflict" };
      await action();
    };
    const append: typeof store.append = (...args) => write(() => store.append(...args));
    const tenure = new Tenure({ ...store, append }, "s", { release: async () => undefined }, 100);
    const inbox: Pick<Inbox, "read" | "revise" | "spend"> = {
      read: async (_, known) => letters.filter(({ id }) => !known.includes(id)),
      revise: (_, id, command) => write(() => change(id, { command })),
      spend: (_, ids) => write(() => ids.map((id) => change(id, { spent: true }))),
    };
    const session = sessionsOf(brain)("s", tenure.store);
    await session.resume("s", { create: true });
    session.subscribe(bell.ring);
    const onError = (error: unknown) => errors.push(error);
    const backbone = { inbox: inbox as Inbox, leaseMs: 100, onError };
    const survived = await new Courier(backbone, "s", session, tenure).workOff(bell).then(
      () => true,
      () => false,
    );
    await session.dispose().catch(() => undefined);
    return survived;
  }

  function send(...more: Command[]) {
    for (const command of more) letters.push({ id: `${letters.length}`, command, spent: false });
    bell.ring();
  }
  return { work, send, errors, texts: () => storedTexts(store, "s") };
}

/** Runs the commands once for each write at which the first worker can die. */
async function whereverItDies(commands: Command[], brain: Brain, expected: string[]) {
  let diesAt = 0;
  for (let survived = false; !survived; diesAt++) {
    const { work, texts, errors } = setUp(...commands);
    survived = await work(brain, diesAt);
    await work(brain);
    expect({ diesAt, texts: await texts(), errors }).toEqual({
      diesAt,
      texts: expected,
      errors: [],
    });
  }
  expect(diesAt).toBeGreaterThan(4);
}

describe("an abort", () => {
  it("stops its own turn and no other, wherever its worker dies", () =>
    whereverItDies([submit("a"), submit("b"), abort], hangsOn("a"), ["a", "b", "re: b"]));
});

describe("a fork that finds the session busy", () => {
  it("waits for the turn, and later input waits for it, wherever its worker dies", () =>
    whereverItDies([submit("a"), startOver, submit("b")], echo, ["b", "re: b"]));

  it("lets a stop past, which also drops the input that waits", async () => {
    const { work, send, texts, errors } = setUp(submit("a"), startOver, submit("b"));
    const brain = vi.fn<Brain>((...args) => {
      if (args[0] === "a") send(clearQueue, abort, submit("c"));
      return hangsOn("a")(...args);
    });
    await work(brain);
    await work(brain);
    expect(brain.mock.calls.map(([prompt]) => prompt)).toEqual(["a", "c"]);
    expect({ texts: await texts(), errors }).toEqual({ texts: ["c", "re: c"], errors: [] });
  });
});
