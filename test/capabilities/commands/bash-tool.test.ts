import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createBashTool } from "../../../src/capabilities/commands/index.js";
import type { Shell } from "../../../src/capabilities/contract.js";
import { isAlive, toolSession, untilDead } from "./support.js";

const saying = (text: string): Shell => ({
  async run(_, { onOutput }) {
    onOutput(new TextEncoder().encode(text), "stdout");
    return { exitCode: 0 };
  },
});

it("streams output, and reports a failure with its exit code", async () => {
  const { call, progress } = toolSession();
  const result = await call(createBashTool(), { command: "echo no; exit 2" });
  expect(result).toMatchObject({ text: "no\n[Exit code 2.]", isError: true });
  expect(result.details).toEqual({ exitCode: 2 });
  expect(progress.join("")).toBe("no\n");
});

it("says so when there is no output", async () => {
  const result = await toolSession().call(createBashTool(), { command: "true" });
  expect(result).toMatchObject({ text: "[No output.]", isError: false });
});

it("starts in its own folder, relative to the workspace", async () => {
  const { call, workspace } = toolSession();
  mkdirSync(join(workspace, "app"));
  const { text } = await call(createBashTool({ cwd: "app" }), { command: "pwd" });
  expect(text).toBe(`${workspace}/app\n`);
});

it("prefers its own shell, then the session's", async () => {
  const { call } = toolSession({ shell: saying("session") });
  expect((await call(createBashTool(), { command: "x" })).text).toBe("session");
  expect((await call(createBashTool({ shell: saying("own") }), { command: "x" })).text).toBe("own");
});

it("returns while a background child holds the pipes, and ends it with its session", async () => {
  const bash = createBashTool();
  const [one, other] = [toolSession({ sessionId: "one" }), toolSession({ sessionId: "other" })];
  const command = "(trap '' TERM; exec sleep 300) & echo $!";
  const turn = new AbortController();
  const first = Number((await one.call(bash, { command })).text);
  const second = Number(
    (await other.call(bash, { command: "sleep 300 & echo $!" }, { signal: turn.signal })).text,
  );
  turn.abort();
  expect(isAlive(first)).toBe(true);

  await one.dispose();
  await untilDead(first);
  expect(isAlive(second)).toBe(true);
  await other.dispose();
  await untilDead(second);
});

it("caps the timeout that a model asks for, and says what to do", async () => {
  const args = { command: "sleep 300", timeoutMs: 9_000_000 };
  const result = await toolSession().call(createBashTool({ maxTimeoutMs: 20 }), args);
  expect(result.text).toMatch(/timed out after 20 ms.*at most 20.*background/);
  expect(result.isError).toBe(true);
});

it("names the command as its target", async () => {
  expect(await createBashTool().target?.({ command: "ls -a" }, "/w")).toBe("ls -a");
});

it("refuses a limit that makes no sense", () => {
  expect(() => createBashTool({ timeoutMs: Number.NaN })).toThrow("timeoutMs must be a number");
});
