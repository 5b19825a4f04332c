import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { localShell, runCommand } from "../../../src/capabilities/commands/index.js";
import { OutputWindow } from "../../../src/capabilities/commands/output-window.js";
import type { Shell } from "../../../src/capabilities/contract.js";
import { listProviders } from "../../../src/gateway/index.js";
import { tempDir } from "../../support/temp-dir.js";
import { untilDead } from "./support.js";

const bytes = (text: string) => new TextEncoder().encode(text);

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

describe("runCommand", () => {
  it("returns both streams and the exit code", async () => {
    const cwd = tempDir();
    const { output, exitCode } = await runCommand("pwd; echo oops >&2; exit 3", { cwd });
    expect(output.split("\n").sort()).toEqual(["", cwd, "oops"]);
    expect(exitCode).toBe(3);
  });

  it("reports death by a signal as a shell does", async () => {
    expect((await runCommand("kill -9 $$", { cwd: tempDir() })).exitCode).toBe(137);
  });

  it.each([
    ["true", { cwd: "/no/such/folder" }, "/no/such/folder does not exist"],
    ["true", { shell: localShell({ program: "/no/such/sh" }) }, "/no/such/sh was not found"],
    ["echo \0", {}, "NUL character"],
    [`: ${"x".repeat(3_000_000)}`, {}, "Write it to a file"],
  ])("resolves with the reason when it cannot start (%#)", async (command, options, reason) => {
    const result = await runCommand(command, { cwd: tempDir(), ...options });
    expect(result).toEqual({ exitCode: 1, output: expect.stringContaining(reason) });
  });

  it("starts nothing once aborted", async () => {
    const cwd = tempDir();
    expect((await runCommand("touch x", { cwd, signal: AbortSignal.abort() })).exitCode).toBe(130);
    expect(existsSync(join(cwd, "x"))).toBe(false);
  });

  it("kills a pipeline whose grandchild ignores SIGTERM, keeping earlier output", async () => {
    const stop = new AbortController();
    const { output, exitCode } = await runCommand(
      `bash -c 'trap "" TERM; echo $$; exec sleep 300' | cat`,
      { cwd: tempDir(), signal: stop.signal, onProgress: () => stop.abort() },
    );
    expect(output).toMatch(/^\d+\n\[The command was aborted\.\]$/);
    expect(exitCode).toBe(130);
    await untilDead(Number.parseInt(output, 10));
  });

  it("stops a real command at its timeout", async () => {
    const result = await runCommand("sleep 300", { cwd: tempDir(), timeoutMs: 50 });
    expect(result).toEqual({ exitCode: 124, output: expect.stringContaining("after 50 ms") });
  });

  it("times out by default, even if the shell ignores its signal", async () => {
    const shell: Shell = {
      run(_, { onOutput }) {
        onOutput(bytes("so far"), "stdout");
        return new Promise(() => {});
      },
    };
    await import("../../../src/capabilities/commands/capture-command.js");
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const result = runCommand("hang", {
      cwd: "/",
      shell,
      onProgress: () => queueMicrotask(() => void vi.runAllTimersAsync()),
    });
    expect(await result).toEqual({
      output: "so far\n[The command timed out after 120000 ms and was stopped.]",
      exitCode: 124,
    });
  });

  it("decodes characters that straddle chunks of interleaved streams", async () => {
    const shell: Shell = {
      async run(_, { onOutput }) {
        onOutput(bytes("😀").slice(0, 2), "stdout");
        onOutput(bytes("é"), "stderr");
        onOutput(bytes("😀").slice(2), "stdout");
        return { exitCode: 0 };
      },
    };
    expect((await runCommand("x", { cwd: "/", shell })).output).toBe("é😀");
  });

  it("keeps the head and tail of huge output and counts the rest", async () => {
    let reported = 0;
    const { output } = await runCommand("echo first; yes 日本😀 | head -n 1000000; echo last", {
      cwd: tempDir(),
      onProgress: (text) => (reported += text.length),
    });
    const [head = "", omitted, tail = ""] = output.split(/\n\[… (\d+) characters omitted …\]\n/);
    expect(head).toMatch(/^first\n日本😀\n/);
    expect(tail).toMatch(/日本😀\nlast\n$/);
    expect(head.length + Number(omitted) + tail.length).toBe(5_000_011);
    expect(output).not.toContain("\uFFFD");
    expect(output.length).toBeLessThan(30_100);
    expect(reported).toBeLessThan(1_010_000);
  });

  it("outlives a progress listener that throws", async () => {
    const onProgress = () => {
      throw new Error("broken frontend");
    };
    expect((await runCommand("echo hi", { cwd: tempDir(), onProgress })).output).toBe("hi\n");
  });
});

describe("localShell", () => {
  it("gives a command no input, terminal or pager", async () => {
    const script =
      'cat; read -r x || echo eof; (: </dev/tty) 2>/dev/null || echo notty; echo "$PAGER"';
    expect((await runCommand(script, { cwd: tempDir() })).output).toBe("eof\nnotty\ncat\n");
  });

  it("fails a commit without a message instead of opening the host's editor", async () => {
    vi.stubEnv("GIT_EDITOR", "sleep 300;");
    const shell = localShell({ env: { GIT_CONFIG_GLOBAL: "/dev/null", LC_ALL: "C" } });
    const result = await runCommand(
      "git init -q && git -c user.name=t -c user.email=t@example.com commit --allow-empty",
      { cwd: tempDir(), shell },
    );
    expect(result).toEqual({
      exitCode: 1,
      output: expect.stringContaining("empty commit message"),
    });
  });

  it("hides provider keys unless the host opts in", async () => {
    const builtIn = listProviders().flatMap((provider) => provider.keyVariables);
    const keys = [
      ...new Set([
        ...builtIn,
        "acme_api_key",
        "ANTHROPIC_AUTH_TOKEN",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
      ]),
    ];
    for (const name of [...keys, "AWS_REGION", "ORDINARY"]) vi.stubEnv(name, "planted");
    const seen = async (shell: Shell) => {
      const command = "env | grep =planted | cut -d= -f1";
      return (await runCommand(command, { cwd: tempDir(), shell })).output.split("\n").sort();
    };
    const always = ["", "AWS_REGION", "ORDINARY"];
    expect(await seen(localShell())).toEqual(always);
    expect(await seen(localShell({ exposeKeys: ["acme_api_key"] }))).toEqual([
      ...always,
      "acme_api_key",
    ]);
    expect(await seen(localShell({ exposeKeys: true }))).toEqual([...always, ...keys].sort());
    const env = { ORDINARY: undefined, OWN_API_KEY: "planted" };
    expect(await seen(localShell({ env }))).toEqual(["", "AWS_REGION", "OWN_API_KEY"]);
  });
});

it("an output window accounts for every character, however the text is split", () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom("a", "é", "😀") }));
  const property = fc.property(pieces, fc.integer({ min: 1, max: 20 }), (texts, half) => {
    const window = new OutputWindow(2 * half);
    for (const text of texts) window.add(text);
    const whole = texts.join("");
    const shown = window.take();
    if (whole.length <= 2 * half) return void expect(shown).toBe(whole);
    const [head = "", omitted = "0", tail = ""] = shown.split(/\n\[… (\d+) .*\]\n/);
    expect(whole.startsWith(head) && whole.endsWith(tail) && shown.isWellFormed()).toBe(true);
    expect(head.length + Number(omitted) + tail.length).toBe(whole.length);
    expect(head.length + tail.length).toBeLessThanOrEqual(2 * half);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
