import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PATIENCE, terminal } from "../tui/tmux.js";
import { bashCall, NEVER, save, user, writeCall } from "./support.js";

/** Runs the command on a clear screen, and prints its exit code when it ends. */
async function launch(me: Awaited<ReturnType<typeof user>>, ...args: string[]) {
  const { tmux, enter, keys, paste } = await terminal(me.workspace, me.env, [160, 60]);
  const report = `echo "exit $? $(stty -a | grep -ow -- '-*icanon')"`;
  await enter(`clear; "${process.execPath}" "${me.cli}" ${args.join(" ")}; ${report}`);
  const screen = async () => (await tmux("capture-pane", "-p", "-J")).trimEnd();
  const sees = (pattern: RegExp) =>
    vi.waitFor(async () => expect(await screen()).toMatch(pattern), PATIENCE);
  return { screen, keys, paste, sees };
}

const PROMPT = /\n> ?$/;
const QUESTION = /\n\? ?$/;

test("a person trusts the folder, approves, refuses with a reason, and resumes", async () => {
  const me = await user([
    bashCall("echo \x1b]0;; touch hidden\x07"),
    writeCall("a.txt"),
    writeCall("b.txt"),
    "Both written.",
  ]);
  save(me.projectFile, { permissions: { allow: ["bash(ls*)"] } });
  const { sees, keys } = await launch(me, "--repl", "Go");
  await sees(/bash\(ls\*\).*\nTrust this folder\?/);
  await keys("y", "Enter");
  await sees(/echo ␛\]0;; touch hidden␇\n.*\n\? ?$/);
  await keys("write files instead", "Enter");
  await sees(/Allow write a.txt\?\n +\+hello\n.*\n\? ?$/);
  await keys("a", "Enter");
  await sees(/Both written\.\n.*of context[\s\S]*> ?$/);
  expect(me.mock.requests[1]?.messages.at(-1)?.text).toContain("write files instead");
  expect(["hidden", "b.txt"].map((file) => existsSync(join(me.workspace, file)))).toEqual([
    false,
    true,
  ]);
  await keys("C-d");
  await sees(/continuo --resume \w+\nexit 0 icanon/);

  const again = await launch(me, "--repl", "-c", "--yes");
  await again.sees(/^Continuo[\s\S]*> Go\n[\s\S]*Both written\./);
});

test("a paste is one prompt, typing steers, and Ctrl-C stops a turn, a question, then the command", async () => {
  const me = await user([
    bashCall("while [ ! -e go ]; do sleep 0.05; done"),
    { text: "Steered", until: NEVER },
    writeCall("no.txt"),
  ]);
  me.settings({ permissions: { allow: ["bash"] } });
  const { sees, keys, paste } = await launch(me, "--repl");
  await sees(PROMPT);
  await keys("-l", "\x1b[200~never ended");
  await sees(/never ended/);
  await keys("C-c");
  await sees(PROMPT);
  await keys("/name Kept", "Enter");
  await sees(/Name: Kept\n\n> ?$/);
  await paste("one\n\ttwo\t");
  await sees(/one\n.*two/);
  expect(me.mock.requests).toEqual([]);
  await keys("Enter");
  await sees(/• bash/);
  expect(me.mock.requests[0]?.messages[0]?.text).toBe("one\n\ttwo");
  await keys("use tabs", "Enter", "half");
  await sees(/steer> use tabs\nsteer> half/);
  save(join(me.workspace, "go"), "");
  await keys("C-u");
  await sees(/Steered$/);
  expect(me.mock.requests[1]?.messages.at(-1)?.text).toBe("use tabs");
  await keys("C-c");
  await sees(PROMPT);
  await keys("Write", "Enter");
  await sees(QUESTION);
  await keys("C-c");
  await sees(PROMPT);
  await keys("C-c");
  await sees(/exit 130 icanon/);
  expect(existsSync(join(me.workspace, "no.txt"))).toBe(false);
});

test("a typed key is stored and never shown", async () => {
  const me = await user();
  const { sees, keys, screen } = await launch(me, "auth", "login", "openai");
  await sees(/API key for openai/);
  await keys("sk-typed", "Enter");
  await sees(/exit 0 icanon/);
  expect(await screen()).not.toContain("sk-typed");
  expect(readFileSync(join(me.home, "credentials.json"), "utf8")).toContain("sk-typed");
});

test("forge interviews, asks again after a bad answer, and saves nothing on Ctrl-C", async () => {
  const me = await user();
  const { sees, keys } = await launch(me, "forge", "--name", "half");
  await sees(/researcher.*\n> ?$/);
  await keys("chef", "Enter");
  await sees(/> chef\n.*\n.*researcher.*\n> ?$/);
  await keys("C-c");
  await sees(/exit 130 icanon/);
  expect(existsSync(join(me.workspace, "half.md"))).toBe(false);
});
