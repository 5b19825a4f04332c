import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { toolBox } from "continuo";
import { codingPrompt, promptCommands } from "continuo/capabilities";
import type { ModelRequest, Reply } from "continuo/testing";
import { expect, it, onTestFinished } from "vitest";
import { reopen, setup, texts, tool } from "../../conductor/support.js";

const IMAGE = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
} as const;
const call = (name: string, args = {}) => ({ toolCalls: [{ name, arguments: args }] });
const musing = { text: "Let me think. ".repeat(400), ...call("ls") };
const musings = [musing, musing, musing, musing, "So far, so good."];
const around = (middle: string) => `${"Before.\n".repeat(300)}${middle}\n${"After.\n".repeat(300)}`;

/** Gives the replies in order, and summaries that keep nothing. */
const forgetful =
  (...replies: Reply[]) =>
  ({ conversation }: ModelRequest) =>
    conversation.tools?.length ? (replies.shift() ?? "Done.") : "Nothing.";

function folder(files: Record<string, string> = {}) {
  const root = mkdtempSync(join(tmpdir(), "in-use-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

/** What the model sees after the calls, and two summaries with a resume between them. */
async function afterTwoSummaries(replies: Reply[], files = {}, compactAt?: number) {
  const workspace = folder(files);
  const system = await codingPrompt({ workspace });
  const options = { workspace, system, tools: toolBox("coding"), compactAt };
  const first = setup(forgetful(...replies, ...musings), options);
  await first.session.submit("Use tabs.");
  await first.session.condense();
  await first.session.dispose();
  const { session } = await reopen(first.store, forgetful(...musings), options);
  await session.submit("Go on.");
  await session.condense();
  await session.dispose();
  return texts(session.messages()).join("\n");
}

const plan = (content: string, status = "pending") =>
  call("todo", { todos: [{ content, status }] });

it("keeps the user's words, the latest plan, a skill with its pages, and a folder's instructions", async () => {
  const files = {
    "skills/ship/SKILL.md": around("Tag ORCHID."),
    "skills/ship/notes/more.md": around("Sign TULIP."),
    "api/AGENTS.md": "Never touch DAISY.",
    "api/other.md": around("Plain WEED."),
  };
  const paths = ["skills/ship/SKILL.md", "skills/ship/notes/more.md", "api/other.md"];
  const reads = paths.map((path) => call("read", { path }));
  const seen = await afterTwoSummaries([plan("Old step"), plan("New step"), ...reads], files);

  for (const kept of ["Use tabs.", "New step", "ORCHID", "TULIP", "DAISY"])
    expect(seen.split(kept), kept).toHaveLength(2);
  expect(seen).not.toMatch(/Old step|WEED/);
  expect(seen).toMatch(/output:\w{12} read {"path":"api\/other.md"}/);
});

it("drops a finished plan, and points to a skill that is too long to keep", async () => {
  const read = call("read", { path: "skills/ship/SKILL.md" });
  const files = { "skills/ship/SKILL.md": "A step of the skill.\n".repeat(1500) };
  const seen = await afterTwoSummaries(
    [plan("Step"), plan("Step", "completed"), read],
    files,
    30_000,
  );
  expect(seen).not.toContain("Your plan");
  expect(seen).toMatch(/ship\/SKILL.md"}:\n.*Read it again/);
});

it("names the jobs that were running, and not one that was stopped", async () => {
  const start = (command: string) => call("process", { action: "start", command });
  const stop = call("process", { action: "stop", id: "job-1" });
  const seen = await afterTwoSummaries([start("sleep 61"), start("sleep 62"), stop]);
  expect(seen).toContain("job-2 was running:\nsleep 62");
  expect(seen).not.toContain("job-1");
});

it("keeps a skill's page that is read after a summary, also if a command printed the skill", async () => {
  const workspace = folder({
    "skills/ship/SKILL.md": "See more.md.",
    "skills/ship/more.md": around("Sign TULIP."),
    "skills/lint/SKILL.md": "See rules.md.",
    "skills/lint/rules.md": around("Ban IRIS."),
    "lint/report.md": around("Plain WEED."),
  });
  const script = forgetful(
    ...[call("read", { path: "skills/ship/SKILL.md" }), ...musings],
    call("read", { path: "skills/ship/more.md" }),
    call("bash", { command: "cat skills/lint/SKILL.md" }),
    call("read", { path: "lint/report.md" }),
    ...[call("bash", { command: "cat skills/lint/rules.md" }), ...musings],
  );
  const { session } = setup(script, { workspace, tools: toolBox("coding") });
  for (const prompt of ["Ship it.", "Go on."]) {
    await session.submit(prompt);
    await session.condense();
  }
  expect(texts(session.messages())[1]).toMatch(/IRIS.*TULIP/s);
  expect(texts(session.messages())[1]).not.toContain("WEED");
  await session.dispose();
});

it.each([
  ["short", 1, /ORCHID/g],
  ["too long to be kept as a prompt", 4, /ORCHID/g],
  ["too long to keep at all", 40, /ship.SKILL.md.*\n.*Read it again/g],
])("keeps a skill that the user invoked in an earlier turn once: %s", async (_, times, kept) => {
  const skill = `${"A step of the skill.\n".repeat(150 * times)}Tag ORCHID.`;
  const workspace = folder({ "skills/ship/SKILL.md": skill });
  const [ship] = await promptCommands({ workspace });
  const script = forgetful("Which version?", ...musings, ...musings);
  const { session } = setup(script, { workspace, tools: [tool("ls")], compactAt: 60_000 });
  await session.submit((await ship?.expand(""))?.prompt ?? "");
  for (const prompt of ["Version 2.", "Go on."]) {
    await session.submit(prompt);
    await session.condense();
    expect(texts(session.messages()).join("\n").match(kept)).toHaveLength(1);
  }
});

it("does not send the model to read a long skill again that the recent steps still show", async () => {
  const workspace = folder({ "skills/ship/SKILL.md": "A step of the skill.\n".repeat(800) });
  const read = call("read", { path: "skills/ship/SKILL.md" });
  const script = forgetful(...Array(10).fill(musing), read);
  const { session } = setup(script, { workspace, tools: toolBox("read-only"), compactAt: 20_000 });
  await session.submit("Ship it.");
  await session.condense();
  const seen = texts(session.messages()).join("\n");
  expect(seen).toMatch(/^\[Summary.*800\tA step/s);
  expect(seen).not.toContain("Read it again");
});

it("shows a large result that is new, though a folder's instructions come after it", async () => {
  const big = `${"Before.\n".repeat(900)}Find ORCHID.\n${"After.\n".repeat(900)}`;
  const workspace = folder({ "api/AGENTS.md": "Never touch DAISY.", "api/big.txt": big });
  const script = forgetful(...Array(7).fill(musing), call("read", { path: "api/big.txt" }));
  const { session, asked } = setup(script, {
    ...{ workspace, system: await codingPrompt({ workspace }) },
    ...{ tools: toolBox("read-only"), compactAt: 14_000 },
  });
  await session.submit("Go");
  expect(asked(-1).join("\n")).toMatch(/^\[Summary.*ORCHID.*DAISY/s);
});

it("keeps the words of an earlier prompt whose attachments do not fit", async () => {
  const { session } = setup(forgetful("Seen.", "Read.", ...musings), { tools: [tool("ls")] });
  const file = { name: "big.txt", mimeType: "text/plain", data: btoa("A line.\n".repeat(3000)) };
  await session.submit("Match ORCHID.", { images: Array(5).fill(IMAGE) });
  await session.submit("Follow TULIP.", { files: [file] });
  await session.submit("Go on.");
  await session.condense();
  expect(texts(session.messages()).slice(1, 3)).toEqual([
    expect.stringMatching(/^Match ORCHID.*5 image/s),
    expect.stringMatching(/^Follow TULIP.*"big.txt"/s),
  ]);
  expect(JSON.stringify(session.messages())).not.toMatch(/image\/png|text\/plain/);
});

it("does not bring back a finished plan or an ended job whose last result was clipped", async () => {
  const todos = (status: string) =>
    call("todo", {
      todos: Array(60).fill({ content: "Move one package to the new logger", status }),
    });
  const script = forgetful(
    ...[todos("pending"), call("process", { action: "start", command: "sleep 61" })],
    ...[call("process", { action: "stop", id: "job-1" }), todos("completed")],
    ...[...Array(7).fill(call("dump")), "Done.", ...musings],
  );
  const { session } = setup(script, {
    workspace: folder(),
    tools: [...toolBox("coding"), tool("dump", () => around("").repeat(2))],
    compactAt: 22_000,
    hooks: {
      // As a job would that printed much before its end.
      afterTool: ({ arguments: args }, result) =>
        args.action === "stop"
          ? { ...result, content: [{ type: "text", text: around("") }, ...result.content] }
          : undefined,
    },
  });
  await session.submit("Go");
  expect(texts(session.messages()).join("\n")).toMatch(
    /^Go.*shortened.*job-1 ended.*shortened.*60 of 60/s,
  );
  await session.submit("Go on");
  await session.condense();
  expect(texts(session.messages()).join("\n")).not.toMatch(/Your plan|was running/);
  await session.dispose();
});

it("forgets a job that a restart is known to have ended", async () => {
  const options = { workspace: folder(), tools: toolBox("coding") };
  const first = setup(
    forgetful(call("process", { action: "start", command: "sleep 61" })),
    options,
  );
  await first.session.submit("Go");
  await first.session.dispose();
  const script = forgetful(call("process", { action: "poll", id: "job-1" }), ...musings);
  const { session } = await reopen(first.store, script, options);
  await session.submit("Go on");
  await session.condense();
  expect(texts(session.messages()).join("\n")).not.toContain("was running");
});

it("names background work only while it runs", async () => {
  const watch = tool("watch", async (_, { background }) => {
    const run = async ({ signal }: { signal: AbortSignal }) => `${await once(signal, "abort")}`;
    await background?.start({ id: "w-1", label: "the nightly build", run });
  });
  const script = forgetful(call("watch"), ...musings, ...musings);
  const { session } = setup(script, { tools: [watch, tool("ls")] });
  await session.submit("Go");
  await session.condense();
  expect(texts(session.messages())[1]).toContain("w-1 (watch): the nightly build");

  await session.stopBackground("w-1");
  await session.submit("Go on");
  await session.condense();
  expect(texts(session.messages()).join()).not.toContain("still running");
  await session.dispose();
});

it("gives a clipped result back after a resume, as afterTool left it, without running it again", async () => {
  const deploy = tool("deploy", () => around("Receipt 42, key hunter2."));
  const options = { workspace: folder(), tools: [deploy, ...toolBox("read-only")] };
  const first = setup(forgetful(call("deploy"), call("ls"), "Done."), {
    ...options,
    compactAt: 2000,
    hooks: {
      afterTool: ({ name }) =>
        name === "deploy"
          ? {
              content: [{ type: "text", text: around("Receipt 42, key hidden.").repeat(3) }, IMAGE],
            }
          : undefined,
    },
  });
  await first.session.submit("Go");
  const clipped = texts(first.session.messages()).join();
  const path = /output:\w{12}/.exec(clipped)?.[0];
  await first.session.dispose();

  const script = forgetful(call("read", { path }), call("grep", { path, pattern: "Receipt" }));
  const { session } = await reopen(first.store, script, options);
  await session.submit("What was the receipt?");
  const [read, found] = session
    .messages()
    .filter(({ role }) => role === "toolResult")
    .slice(-2);
  expect(clipped).not.toContain("Receipt");
  expect(read?.content).toEqual([
    { type: "text", text: expect.stringContaining("key hidden") },
    IMAGE,
  ]);
  expect(JSON.stringify(found)).toContain("Receipt 42, key hidden");
  expect(deploy.runs).toBe(1);
});
