import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolBox } from "continuo";
import { gitSnapshots } from "continuo/capabilities";
import { type DetailSignal, fileStore, type TranscriptStore } from "continuo/conductor";
import type { AgentMessage, ToolResultMessage } from "continuo/gateway";
import { delegateTool } from "continuo/swarm";
import { viewStore } from "continuo/view";
import { describe, expect, it } from "vitest";
import { outlineOf } from "../../../src/conductor/internal.js";
import { filesIn, folder, sh } from "../../capabilities/snapshots/support.js";
import { tempDir } from "../../support/temp-dir.js";
import { calls, reopen, setup, texts, tool } from "../support.js";

const VANISHED = {
  code: "unreadable_session",
  cause: expect.objectContaining({ code: "vanished" }),
};
const keepTwo = (messages: AgentMessage[]) => messages.slice(-2);
const options = { autoCompact: false, deps: { condense: keepTwo } };
const usage = { input: 70, output: 7 };

let made: Promise<Buffer> | undefined;

/** A log with 17 MB that is condensed away, a fork in it, and lines that are not ASCII. */
async function makeLog() {
  const dir = tempDir();
  const tools = [tool("work", () => "résumé 🎻")];
  const script = [calls("work"), "first", "left behind", "second", "big", { text: "kept", usage }];
  const { session } = setup(script, { ...options, tools, sessionsDir: dir });
  await session.run("one", { requestId: "r1" });
  const fork = session.snapshot().head.leaf as string;
  await session.submit("astray");
  await session.fork(fork);
  await session.submit("two");
  await session.submit("y".repeat(17 * 1024 * 1024));
  await session.submit("three");
  await session.condense();
  await session.dispose();
  return readFileSync(join(dir, "one.ndjson"));
}

async function longSession(edit = (log: Buffer): Buffer | string => log) {
  made ??= makeLog();
  const dir = tempDir();
  const path = join(dir, "one.ndjson");
  writeFileSync(path, edit(await made));
  return { path, store: fileStore(dir) };
}

/** The same store, as a host would wrap it. Its logs are held whole. */
const wrapped = (store: TranscriptStore, onRead = () => {}): TranscriptStore => ({
  ...store,
  read: new Proxy(store.read, {
    apply(read, _, [id]) {
      onRead();
      return read(id);
    },
  }),
});

/** Spoils the first records where they lie, so that whoever reads them back fails. */
function spoilStart(path: string) {
  const log = readFileSync(path);
  writeFileSync(path, log.fill("?", 0, log.indexOf("yyyy")));
}

/** As `spoilStart`, but the log can still be written to. */
function spoilFirstEntry(path: string) {
  writeFileSync(path, readFileSync(path, "utf8").replace('"kind":"entry"', '"kind":"other"'));
}

function resetOf(session: Awaited<ReturnType<typeof reopen>>["session"]) {
  const heard: unknown[] = [];
  session.subscribe((signal) => heard.push(signal), { detail: true })();
  return heard[0] as Extract<DetailSignal, { kind: "reset" }>;
}

describe("a long session that is mostly condensed away", () => {
  it.each([
    ["as written", undefined],
    [
      "with a BOM, CRLF and blank lines",
      (log: Buffer) => `\ufeff${log}`.replaceAll("\n", "\r\n\r\n"),
    ],
    ["with a broken line", (log: Buffer) => `${log}`.replace('"left behind"', "")],
  ])("shows what it would if held whole: %s", async (_, edit) => {
    const { store } = await longSession(edit);
    const seen = async (from: TranscriptStore) => {
      const { session } = await reopen(from, []);
      const live = [session.snapshot(), session.messages(), session.stats()];
      const result = await session.run("one", { requestId: "r1" });
      return [live, result, resetOf(session), session.branch(), session.entries()];
    };
    expect(await seen(store)).toEqual(await seen(wrapped(store)));
  });

  it("goes through a host's own read", async () => {
    const { store, path } = await longSession();
    let reads = 0;
    const { session } = await reopen(
      wrapped(store, () => void reads++),
      [],
    );
    rmSync(path);
    expect([reads, session.entries().length]).toEqual([1, 13]);
  });

  it("takes turns, counts and condenses without reading the old part", async () => {
    const { store, path } = await longSession();
    const tools = [tool("work")];
    const { session, asked, errors } = await reopen(store, [calls("work"), "done"], {
      ...options,
      tools,
    });
    spoilFirstEntry(path);

    expect((await session.submit("four")).fault).toBeUndefined();
    await session.condense();
    expect(asked(0)).toEqual(["three", "kept", "four"]);
    expect(texts(session.messages())).toEqual(["work ran", "done"]);
    expect(session.stats()).toMatchObject({ userMessages: 5, toolCalls: 2, toolResults: 2 });
    expect(errors).toEqual([]);
    expect(() => session.entries()).toThrow(expect.objectContaining(VANISHED));
  });

  it("leaves the old part on disk for a subscriber that does not look at it", async () => {
    const { store, path } = await longSession();
    const { session, errors } = await reopen(store, ["done"], options);
    spoilFirstEntry(path);
    const kinds: string[] = [];
    session.subscribe(({ kind }) => kinds.push(kind), { detail: true });
    await session.submit("four");
    await session.condense();
    expect(kinds.filter((kind) => kind === "reset")).toHaveLength(2);
    expect(errors).toEqual([]);
  });

  it("gives a reset the messages of its moment, however late they are read", async () => {
    const { store } = await longSession();
    const expected = structuredClone(resetOf((await reopen(wrapped(store), [])).session));
    const { session } = await reopen(store, ["done"]);
    const reset = resetOf(session);
    await session.fork(null);
    await session.submit("one, edited");
    await session.newSession();
    expect(structuredClone(reset)).toEqual(expected);
  });

  it("outlines a reset with the old results and all that is in memory", async () => {
    const { store } = await longSession();
    const { session } = await reopen(store, ["done"]);
    await session.submit("four");
    const outline = texts(outlineOf(resetOf(session)));
    expect(outline).toEqual(expect.arrayContaining(["résumé 🎻", "three", "kept", "done"]));
    expect(outline).not.toContain("first");
  });

  it("gives a tool the old results", async () => {
    const { store } = await longSession();
    let past: readonly ToolResultMessage[] | undefined;
    const look = tool("look", (_, { pastResults }) => {
      past = pastResults?.();
    });
    const { session } = await reopen(store, [calls("look"), "done"], { tools: [look] });
    await session.submit("four");
    expect(texts(past?.map((result) => new Proxy(result, {})) ?? [])).toEqual(["résumé 🎻"]);
    expect(past).toEqual([session.entries()[2]?.content]);
  });

  it("forks into the old part", async () => {
    const { store } = await longSession();
    const { session: other } = await reopen(wrapped(store), []);
    const { session, asked } = await reopen(store, ["again"]);
    await session.fork(other.entries()[5]?.id as string);
    await session.submit("on");
    expect(asked(0)).toEqual(["one", "", "résumé 🎻", "first", "astray", "left behind", "on"]);
  });

  it("takes back an input that meets another writer, and keeps its messages", async () => {
    const { store } = await longSession();
    const { session } = await reopen(store, []);
    const [before, stats] = [session.messages(), session.stats()];
    await (await reopen(store, ["theirs"])).session.submit("first come");

    expect((await session.submit("late")).fault).toMatchObject({ code: "conflict" });
    expect(session.messages().map((message, at) => message === before[at])).toEqual([true, true]);
    expect(session.stats()).toEqual(stats);
  });

  it.each([
    ["deleted", (path: string) => rmSync(path)],
    ["cut short", (path: string) => truncateSync(path, Math.floor(statSync(path).size / 1e5))],
    ["replaced", spoilStart],
  ])("says that its log has vanished when that is %s", async (_, lose) => {
    const { store, path } = await longSession();
    const { session: other } = await reopen(wrapped(store), []);
    const { session } = await reopen(store, []);
    lose(path);

    expect(() => session.branch()).toThrow(expect.objectContaining(VANISHED));
    expect(() => resetOf(session).messages).toThrow(/its log has vanished/);
    expect(() => viewStore(session)).toThrow(/its log has vanished/);
    await session.fork(other.entries()[1]?.id as string);
    expect(session.snapshot().fault).toMatchObject({ kind: "persistence", code: "vanished" });
    expect(texts(session.messages())).toEqual(["three", "kept"]);
  });

  it("reports a vanished log on the next input", async () => {
    const { store, path } = await longSession();
    const { session } = await reopen(store, []);
    rmSync(path);
    expect((await session.submit("four")).fault).toMatchObject({ code: "vanished" });
  });
});

describe("the files of a long session that is mostly condensed away", () => {
  const call = (name: string, args: Record<string, unknown>) => ({
    toolCalls: [{ name, arguments: args }],
  });
  const write = (path: string, content: string) => call("write", { path, content });
  const restoreFiles = true;

  /** Resumed, with two turns' changes on disk and a third's in memory. `ends` are their last entries. */
  async function edited(withSnapshots: boolean) {
    const [sessionsDir, workspace] = [tempDir(), folder("echo '*.log' >.gitignore; echo old >a")];
    const snapshots = withSnapshots ? gitSnapshots({ dir: tempDir() }) : undefined;
    const tools = [...toolBox("coding"), delegateTool()];
    const given = { ...options, workspace, tools, deps: { ...options.deps, snapshots } };
    const change = withSnapshots
      ? call("bash", { command: "echo new >a" })
      : call("edit", { path: "a", oldText: "old", newText: "new" });
    const script = [
      ...[call("read", { path: "a" }), change, "One."],
      ...[call("delegate", { task: "Task" }), write("b", "b\n"), "Did.", "Two."],
      ...["Big.", "Kept.", write("c", "c\n"), "Three."],
    ];
    const { session: first } = setup(script, { ...given, sessionsDir });
    const ends = [(await first.submit("one")).head.leaf, (await first.submit("two")).head.leaf];
    await first.submit("y".repeat(17 * 1024 * 1024));
    await first.submit("kept");
    await first.condense();
    ends.push((await first.submit("three")).head.leaf);
    await first.dispose();
    sh(workspace, "echo mine >mine");
    const { session } = await reopen(fileStore(sessionsDir), [], given);
    const state = () => sh(workspace, "ls; cat a").split("\n").join(" ").trim();
    return { session, ends, state, workspace, path: join(sessionsDir, "one.ndjson") };
  }

  it("are compared, rewound and brought forward again across the part on disk", async () => {
    const { session, ends, state } = await edited(true);
    const changed = async () => (await session.diff()).match(/^[+-]\w+$/gm);
    expect(await changed()).toEqual(["-old", "+new", "+b", "+c"]);

    await session.fork(ends[0] ?? null, { restoreFiles });
    expect([state(), await changed()]).toEqual(["a mine new", ["-old", "+new"]]);
    await session.fork(null, { restoreFiles });
    expect([state(), await changed()]).toEqual(["a mine old", null]);
    await session.fork(ends[2] ?? null, { restoreFiles });
    expect(state()).toBe("a b c mine new");
    expect(texts(session.messages()).slice(0, 3)).toEqual(["kept", "Kept.", "three"]);
  });

  it("are rewound by the tools' own records, a sub-agent's included", async () => {
    const { session, ends, state } = await edited(false);
    await session.fork(ends[0] ?? null, { restoreFiles });
    expect(state()).toBe("a mine new");
    await session.fork(null, { restoreFiles });
    expect(state()).toBe("a mine old");
  });

  it("stay as they are when the part on disk is lost", async () => {
    const { session, workspace, path } = await edited(true);
    const before = [filesIn(workspace), session.snapshot().head];
    spoilStart(path);
    await expect(session.diff()).rejects.toMatchObject(VANISHED);
    await session.fork(null, { restoreFiles });
    expect(session.snapshot().fault).toMatchObject({ code: "vanished" });
    expect([filesIn(workspace), session.snapshot().head]).toEqual(before);
  });
});
