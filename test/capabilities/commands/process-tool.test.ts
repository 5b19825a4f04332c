import { expect, it } from "vitest";
import { createProcessTool } from "../../../src/capabilities/commands/index.js";
import type { Shell } from "../../../src/capabilities/contract.js";
import { isAlive, toolSession, untilDead } from "./support.js";

const server = { action: "start", command: "echo $$; exec sleep 300", waitMs: 60_000 };

it("starts, polls, lists and stops a job", async () => {
  const tool = createProcessTool();
  const { call } = toolSession();
  const { text } = await call(tool, server);
  expect(text).toMatch(/^\d+\n\[job-1 is running\.\]$/);
  expect((await call(tool, { action: "poll", id: "job-1" })).text).toBe(
    "[job-1 is running. No new output.]",
  );
  expect((await call(tool, { action: "list" })).text).toBe(`job-1 is running: ${server.command}`);

  const stopped = await call(tool, { action: "stop", id: "job-1" });
  expect(stopped.details).toEqual({ id: "job-1", exitCode: 130 });
  await untilDead(Number.parseInt(text, 10));
});

it("waits for a job's end", async () => {
  const args = { action: "start", command: "exit 4", waitMs: 60_000 };
  const { text } = await toolSession().call(createProcessTool(), args);
  expect(text).toBe("[job-1 ended with exit code 4.]");
});

it("keeps a job past an aborted turn, away from other sessions, until its own ends", async () => {
  const tool = createProcessTool();
  const [owner, other] = [toolSession({ sessionId: "owner" }), toolSession({ sessionId: "other" })];
  const turn = new AbortController();
  const pid = Number.parseInt((await owner.call(tool, server, { signal: turn.signal })).text, 10);
  turn.abort();

  const refused = await other.call(tool, { action: "stop", id: "job-1" });
  expect(refused).toMatchObject({ isError: true, text: expect.stringContaining("no job") });
  await other.dispose();
  expect(isAlive(pid)).toBe(true);
  await owner.dispose();
  expect(isAlive(pid)).toBe(false);
});

it("bounds the jobs that run", async () => {
  const tool = createProcessTool({ maxJobs: 1 });
  const { call } = toolSession();
  await call(tool, server);
  expect((await call(tool, server)).text).toMatch(/Stop one first\.\njob-1 is running/);
});

it("forgets the oldest ended jobs", async () => {
  const shell: Shell = { run: async () => ({ exitCode: 0 }) };
  const tool = createProcessTool({ shell });
  const { call } = toolSession();
  for (let count = 0; count < 50; count++) await call(tool, server);
  expect((await call(tool, { action: "list" })).text.split("\n")).toHaveLength(33);
});

it.each([
  [{ action: "start" }, '"command"'],
  [{ action: "poll" }, '"id"'],
])("names what %j lacks", async (args, name) => {
  const result = await toolSession().call(createProcessTool(), args);
  expect(result).toMatchObject({ isError: true, text: expect.stringContaining(name) });
});
