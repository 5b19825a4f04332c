import { memoryStore, type TranscriptStore } from "continuo/conductor";
import { describe, expect, it } from "vitest";
import { calls, gate, never, reopen, setup, texts, tool } from "../support.js";

describe("the tree", () => {
  it("branches from a forked entry, keeps the old branch, and can return to it", async () => {
    const { session, store } = setup(["A", "B", "C"]);
    await session.submit("One");
    await session.submit("Two");
    const [, first, , second] = session.entries();
    await session.fork(first?.id ?? "");
    await session.submit("Other");
    expect(texts(session.messages())).toEqual(["One", "A", "Other", "C"]);
    expect([session.entries().length, session.stats().userMessages]).toEqual([6, 2]);

    await session.navigateTree(second?.id ?? "");
    expect(texts((await reopen(store, [])).session.messages())).toEqual(["One", "A", "Two", "B"]);
    await session.fork(null);
    expect([session.messages(), session.snapshot().head.leaf]).toEqual([[], null]);
  });

  it("closes calls that a fork leaves open, and never runs them", async () => {
    const act = tool("act");
    const { session } = setup([calls("act"), "Done."], { tools: [act] });
    await session.submit("Go");
    await session.fork(session.entries()[1]?.id ?? "");
    await session.continueTurn();

    expect(session.messages().at(-1)).toMatchObject({ role: "toolResult", isError: true });
    expect([act.runs, session.isInterrupted()]).toEqual([1, false]);
  });

  it("refuses an unknown entry, and any edit while busy", async () => {
    const { session } = setup([{ until: never }]);
    await expect(session.fork("nothing")).rejects.toMatchObject({ code: "unknown_entry" });
    void session.submit("Go");
    const edits = [
      session.fork(null),
      session.navigateTree("x"),
      session.condense(),
      session.resume("one"),
    ];
    await Promise.all(edits.map((edit) => expect(edit).rejects.toMatchObject({ code: "busy" })));
  });

  it("starts from given messages, stored with the first write", async () => {
    const messages = [{ role: "user", content: "Earlier", timestamp: 0 } as const];
    const { session, store } = setup(["Hi."], { messages });
    expect([session.messages(), session.isInterrupted()]).toEqual([messages, false]);
    await session.submit("Go");
    expect(texts((await reopen(store, [])).session.messages())).toEqual(["Earlier", "Go", "Hi."]);
  });
});

describe("executeBash", () => {
  it("shows the model a note, unless excluded, and counts no user message", async () => {
    const { session, asked } = setup(["Hi."]);
    expect(await session.executeBash("echo seen; exit 3")).toEqual({
      output: "seen\n",
      exitCode: 3,
    });
    await session.executeBash("echo hidden", { excludeFromContext: true });
    await session.submit("Go");

    expect(asked(0)).toEqual([expect.stringMatching(/echo seen.*seen.*exit code 3/s), "Go"]);
    expect([session.branch()[0]?.role, session.stats().userMessages]).toEqual(["note", 1]);
  });

  it("keeps its note until the step boundary while a tool runs", async () => {
    const act = tool("act", () => session.executeBash("echo between"));
    const { session, asked } = setup([calls("act"), "Done."], { tools: [act] });
    await session.submit("Go");
    expect(asked(1).slice(2)).toEqual(["act ran", expect.stringContaining("between")]);
  });

  it("shows its note at once if the turn is only storing how it ended", async () => {
    const inner = memoryStore();
    const [closing, stored] = [gate(), gate()];
    const append: TranscriptStore["append"] = async (id, records, expected) => {
      if (records.some(({ kind }) => kind === "turn")) {
        closing.open();
        await stored.opened;
      }
      await inner.append(id, records, expected);
    };
    const newId = () => {
      // The note's id is minted as the command ends.
      if (commandRan) stored.open();
      return `id${++ids}`;
    };
    let [commandRan, ids] = [false, 0];
    const { session } = setup(["Hi."], { deps: { store: { ...inner, append }, newId } });
    const turn = session.submit("Go");
    await closing.opened;
    commandRan = true;
    await Promise.all([session.executeBash("echo late"), turn]);
    expect(texts(session.messages())).toEqual(["Go", "Hi.", expect.stringContaining("late")]);
  });

  it("resolves with exit code 1 when the command cannot start", async () => {
    const { session } = setup([], { workspace: "/no/such/folder" });
    expect((await session.executeBash("true")).exitCode).toBe(1);
  });
});
