import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bashCall, user, writeCall } from "./support.js";

test("lines from a pipe are prompts and commands, handled in turn", async () => {
  const { pipe, mock } = await user([
    bashCall("printf 'out\\033[?1049h\\033]52;c;aGk=\\007put'"),
    { text: ["One\x1b", "[2J."] },
    "Two.",
  ]);
  const lines = [
    "first \\",
    "line",
    "!echo seen",
    "!!echo private",
    "/Model mock/b",
    "/thinking high",
    "/name Work",
    "/etc/hosts is odd",
    "/resume",
    "/exit",
    "never sent",
  ];
  const { stdout, exitCode } = await pipe(lines.join("\r\n"), "--repl", "--yes");
  expect(exitCode).toBe(0);
  expect(stdout).not.toContain("\x1b");
  expect(stdout).toMatch(
    /• bash printf.*\n {2}output\nOne␛\[2J\.\nseen\nprivate\n[\s\S]*Two\.\n.*\[Work\] first line\n$/,
  );
  const last = mock.requests.at(-1);
  expect([mock.requests.length, last?.model, last?.messages[0]?.text]).toEqual([
    3,
    "b",
    "first \nline",
  ]);
  expect(JSON.stringify(last?.messages)).toMatch(/echo seen(?!.*private).*hosts is odd/);
});

test("/rewind undoes edits, /new forgets, and /resume comes back by name", async () => {
  const { feed, mock, workspace } = await user([
    "Hello.",
    writeCall("a.txt"),
    "Written.",
    "Fresh.",
    "Back.",
  ]);
  const lines = [
    "Hi",
    "/name Old",
    "Write",
    "/rewind 2",
    "/continue",
    "/new",
    "Who?",
    "/resume old",
    "Again",
  ];
  const { stdout } = await feed(lines.join("\n"), "--repl", "--yes");
  expect(existsSync(join(workspace, "a.txt"))).toBe(false);
  expect(stdout).toContain("There is nothing to continue.");
  const texts = mock.requests.map(({ messages }) => messages.map(({ text }) => text));
  expect(texts.slice(-2)).toEqual([["Who?"], ["Hi", "Hello.", "Again"]]);
});

test("a pipe cannot approve, and a bad command is explained without ending the session", async () => {
  const { feed, workspace } = await user([writeCall("a.txt"), "Denied.", "What?"]);
  const { stdout, stderr, exitCode } = await feed("/modle\n/thinking hard\nWrite\ny\n", "--repl");
  expect(stdout).toMatch(/There is no \/modle[\s\S]*not a thinking level[\s\S]*What\?/);
  expect(stderr).toContain("nobody can approve");
  expect([exitCode, existsSync(join(workspace, "a.txt"))]).toEqual([1, false]);
});
