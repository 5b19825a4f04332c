import { readdirSync, readFileSync } from "node:fs";
import { mockProvider } from "continuo/testing";
import { describe, expect, it } from "vitest";
import { runScript } from "../support/run-script.js";
import { tempDir } from "../support/temp-dir.js";

async function start(...args: string[]) {
  const temp = tempDir();
  const env = { TMPDIR: temp, TEMP: temp };
  const result = await runScript("examples/fix-a-bug/main.ts", args, env);
  return { ...result, copies: readdirSync(temp).filter((name) => name.startsWith("continuo-")) };
}

describe("npm start", () => {
  it("takes the sample's test from red to green, and says that the model is scripted", async () => {
    const { stdout, stderr, exitCode } = await start();

    expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
    expect(stdout).toMatch(/^No model is used: a scripted provider/);
    expect(stdout).toMatch(/✗ bash node --test.*✓ edit median\.js.*✓ bash node --test/s);
    expect(stdout).toContain("+  const sorted = values.toSorted((a, b) => a - b);");
    expect(stdout).toMatch(/^Tests +pass\nUsage +[1-9]\d* tokens in, [1-9]\d* out/m);
    const log = readFileSync(/^Session +(.+)$/m.exec(stdout)?.[1] ?? "", "utf8");
    expect(log).toContain("Both tests pass");
  });

  it("fails when a model only claims success, and prints its escapes as plain text", async () => {
    await using mock = await mockProvider(["All fixed!\x1b[2J\x9b\x07"]);
    const { stdout, exitCode } = await start("--model", "ollama/any", "--base-url", mock.baseUrl);

    expect(exitCode).toBe(1);
    expect(stdout).toContain("All fixed!\uFFFD[2J\uFFFD\uFFFD");
    expect(stdout).toMatch(/^Tests +still fail$/m);
  });

  it("names a missing key in one line, and leaves nothing behind", async () => {
    await using mock = await mockProvider([]);
    const result = await start("--model", "anthropic/claude-sonnet-5", "--base-url", mock.baseUrl);

    expect(result).toMatchObject({ exitCode: 1, copies: [] });
    expect(result.stderr).toMatch(/^.*ANTHROPIC_API_KEY.*\n$/);
  });

  it("names an unknown provider in one line", async () => {
    const { stderr, exitCode } = await start("--model", "nobody/nothing");

    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/^.*nobody.*\n$/);
  });
});
