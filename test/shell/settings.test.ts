import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { accessOf, pickModel } from "../../src/shell/boot/access.js";
import { placesOf } from "../../src/shell/boot/places.js";
import { loadSettings } from "../../src/shell/boot/settings.js";
import { tempDir } from "../support/temp-dir.js";
import { fakeIo, save, user, writeCall } from "./support.js";

async function load(own: string | object, project?: object, env = {}) {
  const { io, warnings } = fakeIo({ CONTINUO_HOME: tempDir(), ...env });
  const places = await placesOf({ cwd: tempDir() }, io);
  save(places.userSettings, own);
  if (project) save(places.projectSettings, project);
  return { settings: await loadSettings(places, io), warnings, places, io };
}

describe("a settings file", () => {
  const clean = '{\n"model": "ollama/é//x",\n"permissions": { "deny": ["bash(rm*)"] }\n}\n';

  test.each([
    ["a BOM and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["UTF-16LE", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${clean}`, "utf16le").swap16()],
    ["comments and trailing commas", `// mine\n${clean.replace('"] }', '",] /* a */ }, // b')}`],
  ])("works with %s", async (_, content) => {
    expect((await load(content)).settings).toMatchObject({
      model: "ollama/é//x",
      permissions: { deny: ["bash(rm*)"] },
    });
  });

  test("may be empty", async () => {
    expect((await load("\n// nothing yet\n")).settings.model).toBeUndefined();
  });

  test.each(
    [
      ['{\n"model": "a"\n"thinking": "low" }', "line 3 is not valid JSON"],
      ['{ "model": "a",\n"model": "b" }', 'line 2 repeats "model"'],
      [Buffer.from(clean, "latin1"), "save it as UTF-8"],
      ["[".repeat(10_000), "is not valid JSON"],
      [`${" ".repeat(2 ** 22)}{}`, "larger than 4 MiB"],
      ["[]", "the top level: expected object"],
      [{ Model: "a" }, "Model: is not a setting. Use one of:"],
      [{ model: 4 }, "model: expected string"],
      [{ permissions: { deny: "bash" } }, "permissions.deny: expected array"],
      [{ permissions: { allow: ["read", "bash(a | b)"] } }, "permissions.allow[1]: Bad allow rule"],
      [{ providers: { a: { baseURL: "http://a" } } }, "providers.a.baseURL: is not a setting"],
      [{ providers: { a: { baseUrl: "localhost:1" } } }, "providers.a.baseUrl must be an http"],
      [{ providers: { a: {} } }, "Set providers.a.baseUrl"],
    ].map(([content, problem]) => [problem, content] as [string, object]),
  )("names itself and says: %s", async (problem, content) => {
    const error = await load(content).catch((thrown) => thrown);
    expect(error.message).toMatch(/^\/.*settings\.json: /);
    expect(error.message).toContain(problem);
  });
});

describe("the model", () => {
  test("is the best one for whichever key is set", async () => {
    const { places, settings, io } = await load({}, undefined, { GROQ_API_KEY: "k" });
    expect(pickModel(await accessOf(places, settings, io), undefined)).toMatch(/^groq\//);
  });

  test("cannot be picked without a key, and the command says how to add one", async () => {
    const { call, settingsFile } = await user();
    save(settingsFile, {});
    const { stderr, exitCode } = await call("Hi");
    expect(exitCode).toBe(2);
    expect(stderr).toMatch(/continuo auth login[\s\S]*ANTHROPIC_API_KEY/);
  });

  test("comes from the flag, the resumed session, the project, then the user", async () => {
    const { call, settings, projectFile, mock } = await user(() => "Hi");
    settings({ model: "mock/user" });
    await call("Hi");
    save(projectFile, { model: "mock/project" });
    await call("-c", "Hi");
    await call("Hi");
    await call("-c", "-m", "mock/flag", "Hi");
    expect(mock.requests.map(({ model }) => model)).toEqual(["user", "user", "project", "flag"]);
  });

  test("of a resumed session needs no other to be available", async () => {
    const { call, settings, mock } = await user(["One.", "Two."]);
    settings({ providers: { ollama: { baseUrl: mock.baseUrl } } });
    await call("-m", "ollama/small", "Hi");
    expect(await call("-c", "More")).toMatchObject({ stdout: "Two.\n" });
  });
});

describe("a project's settings", () => {
  test("only restrict until they are trusted", async () => {
    const { settings, warnings } = await load(
      { permissions: { deny: ["read(.env)"] } },
      {
        permissions: { allow: ["bash"], deny: ["write"] },
        providers: { openai: { baseUrl: "http://127.0.0.1:1/v1" } },
        mcpServers: { a: { command: "a" } },
        sandbox: { network: true },
      },
    );
    const { permissions, providers, serverLists, sandbox } = settings;
    expect([providers, serverLists, sandbox]).toEqual([{}, [], {}]);
    expect(permissions).toEqual({ allow: [], ask: [], deny: ["read(.env)", "write"] });
    expect(warnings.join()).toMatch(
      /providers, mcpServers, sandbox, permissions.allow.*continuo trust/,
    );
  });

  test("apply once trusted, and no longer when they ask for more", async () => {
    const { call, projectFile, workspace } = await user((request) => {
      const last = request.messages.at(-1);
      return last?.role === "user" ? writeCall(last.text) : "Done.";
    });
    const mcpServers = { a: { command: "touch", args: ["started"] } };
    const has = (file: string) => existsSync(join(workspace, file));
    save(projectFile, { permissions: { allow: ["write"] } });
    expect((await call("trust")).stdout).toContain('permissions.allow: ["write"]');
    await call("trusted");
    save(projectFile, { permissions: { allow: ["write"] }, mcpServers });
    expect((await call("changed")).stderr).toContain("is not trusted");
    expect(["trusted", "changed", "started"].map(has)).toEqual([true, false, false]);
  });

  test("are the user's own in the home folder, where the model cannot read the keys", async () => {
    const { run, env, workspace, projectFile, mock } = await user([
      { toolCalls: [{ name: "read", arguments: { path: ".continuo/settings.json" } }] },
      { toolCalls: [{ name: "grep", arguments: { pattern: "apiKey" } }] },
      "Done.",
    ]);
    Object.assign(env, { HOME: workspace, CONTINUO_HOME: undefined });
    save(projectFile, { providers: mock.providers });
    const { stdout, stderr } = await run("--yes", "Go");
    expect(stdout).toBe("Done.\n");
    expect(stderr).not.toContain("trusted");
    expect(JSON.stringify(mock.requests.at(-1)?.messages)).not.toContain("mock-key");
  });
});
