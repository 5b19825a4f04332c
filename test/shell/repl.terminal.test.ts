import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { bashCall, NEVER, save, user, writeCall } from "./support.js";

/** Runs the command in a tmux server of its own, and prints its exit code when it ends. */
function terminal(me: Awaited<ReturnType<typeof user>>, ...args: string[]) {
  const socket = join(me.home, `tmux-${args.length}`);
  const tmux = (...words: string[]) =>
    execFileSync("tmux", ["-u", "-S", socket, ...words], { encoding: "utf8", env: me.env });
  const script = 'trap : INT; "$@"; echo "exit $? $(stty -a | grep -ow -- "-*icanon")"; exec cat';
  const command = ["sh", "-c", script, "sh", process.execPath, me.cli, ...args];
  tmux("new-session", "-d", "-x", "160", "-y", "60", "-c", me.workspace, ...command);
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-").trimEnd();
  return {
    screen,
    keys: (...keys: string[]) => tmux("send-keys", ...keys),
    paste: (text: string) => tmux("set-buffer", text, ";", "paste-buffer", "-p"),
    sees: (pattern: RegExp) => vi.waitFor(() => expect(screen()).toMatch(pattern), 60_000),
  };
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
  const { sees, keys } = terminal(me, "--repl", "Go");
  await sees(/bash\(ls\*\).*\nTrust this folder\?/);
  keys("y", "Enter");
  await sees(/echo ␛\]0;; touch hidden␇\n.*\n\? ?$/);
  keys("write files instead", "Enter");
  await sees(/Allow write a.txt\?\n +\+hello\n.*\n\? ?$/);
  keys("a", "Enter");
  await sees(/Both written\.\n.*of context[\s\S]*> ?$/);
  expect(me.mock.requests[1]?.messages.at(-1)?.text).toContain("write files instead");
  expect(["hidden", "b.txt"].map((file) => existsSync(join(me.workspace, file)))).toEqual([
    false,
    true,
  ]);
  keys("C-d");
  await sees(/continuo --resume \w+\nexit 0 icanon/);

  await terminal(me, "--repl", "-c", "--yes").sees(/^Continuo[\s\S]*> Go\n[\s\S]*Both written\./);
});

test("a paste is one prompt, typing steers, and Ctrl-C stops a turn, a question, then the command", async () => {
  const me = await user([
    bashCall("while [ ! -e go ]; do sleep 0.05; done"),
    { text: "Steered", until: NEVER },
    writeCall("no.txt"),
  ]);
  me.settings({ permissions: { allow: ["bash"] } });
  const { sees, keys, paste } = terminal(me, "--repl");
  await sees(PROMPT);
  keys("-l", "\x1b[200~never ended");
  await sees(/never ended/);
  keys("C-c");
  await sees(PROMPT);
  keys("/name Kept", "Enter");
  await sees(/Name: Kept\n\n> ?$/);
  paste("one\n\ttwo\t");
  await sees(/two/);
  expect(me.mock.requests).toEqual([]);
  keys("Enter");
  await sees(/• bash/);
  expect(me.mock.requests[0]?.messages[0]?.text).toBe("one\n\ttwo");
  keys("use tabs", "Enter", "half");
  await sees(/steer> use tabs\nsteer> half/);
  save(join(me.workspace, "go"), "");
  keys("C-u");
  await sees(/Steered$/);
  expect(me.mock.requests[1]?.messages.at(-1)?.text).toBe("use tabs");
  keys("C-c");
  await sees(PROMPT);
  keys("Write", "Enter");
  await sees(QUESTION);
  keys("C-c");
  await sees(PROMPT);
  keys("C-c");
  await sees(/exit 130 icanon/);
  expect(existsSync(join(me.workspace, "no.txt"))).toBe(false);
});

test("a typed key is stored and never shown", async () => {
  const me = await user();
  const { sees, keys, screen } = terminal(me, "auth", "login", "openai");
  await sees(/API key for openai/);
  keys("sk-typed", "Enter");
  await sees(/exit 0 icanon/);
  expect(screen()).not.toContain("sk-typed");
  expect(readFileSync(join(me.home, "credentials.json"), "utf8")).toContain("sk-typed");
});

test("forge interviews, asks again after a bad answer, and saves nothing on Ctrl-C", async () => {
  const me = await user();
  const { sees, keys } = terminal(me, "forge", "--name", "half");
  await sees(/researcher.*\n> ?$/);
  keys("chef", "Enter");
  await sees(/> chef\n.*\n.*researcher.*\n> ?$/);
  keys("C-c");
  await sees(/exit 130 icanon/);
  expect(existsSync(join(me.workspace, "half.md"))).toBe(false);
});
