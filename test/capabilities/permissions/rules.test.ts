import { mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { PolicyContext } from "../../../src/capabilities/contract.js";
import { type PermissionRules, rules } from "../../../src/capabilities/permissions/index.js";
import type { AgentTool } from "../../../src/runtime/index.js";
import { tempDir } from "../../support/temp-dir.js";

function verdict(
  options: PermissionRules,
  name: string,
  args: Record<string, unknown> = {},
  context?: PolicyContext,
) {
  const readOnly = ["read", "grep", "ls"].includes(name);
  const execute = async () => ({ content: [] });
  const tool: AgentTool = { name, description: "", parameters: {}, readOnly, execute };
  return rules(options)({ type: "toolCall", id: "1", name, arguments: args }, tool, context);
}

describe("tool names", () => {
  it("match whole, by wildcard and in any case", async () => {
    const options = { allow: ["github_*", "Deploy"], deny: ["*_delete"] };
    const names = ["github_issue", "github_delete", "deploy", "deploy_all"];
    const verdicts = await Promise.all(names.map((name) => verdict(options, name)));
    expect(verdicts).toEqual(["allow", "deny", "allow", "ask"]);
  });

  it("leave other calls to the fallback", async () => {
    expect(await verdict({}, "read")).toBe("allow");
    expect(await verdict({}, "write")).toBe("ask");
    expect(await verdict({ fallback: "deny" }, "read")).toBe("deny");
    expect(await verdict({ fallback: async () => "allow" as const }, "write")).toBe("allow");
  });

  it("match a host's tool by its target, and ask when it has none", async () => {
    const options = { allow: ["deploy"], deny: ["deploy(prod-*)"] };
    expect(await verdict(options, "deploy", {}, { workspace: "/", target: "prod-eu" })).toBe(
      "deny",
    );
    expect(await verdict(options, "deploy", {}, { workspace: "/", target: "test" })).toBe("allow");
    expect(await verdict(options, "deploy")).toBe("ask");
  });
});

describe("paths", () => {
  const options = {
    allow: ["edit(src/**)", "edit(app/(auth)/*.ts)", "write(./docs/)", "write(../shared/*)"],
    deny: ["edit(src/generated)", "read(.env*)", "read(~/.ssh/**)", "read(**/*.pem)"],
  };

  it.each([
    ["edit", "src/a/.b.ts", "allow"],
    ["edit", "app/(auth)/page.ts", "allow"],
    ["write", "docs/a/b.md", "allow"],
    ["write", "../shared/a", "allow"],
    ["write", "src/a.ts", "ask"],
    ["edit", "src/../package.json", "ask"],
    ["edit", "../other/src/a.ts", "ask"],
    ["edit", "src2/a.ts", "ask"],
    ["edit", "SRC/a.ts", "ask"],
    ["edit", "src/generated/a.ts", "deny"],
    ["edit", "src/generated/a\nb.ts", "deny"],
    ["write", "src/Generated/a.ts", "deny"],
    ["read", ".env", "deny"],
    ["read", "packages/api/.env.local", "deny"],
    ["read", "/elsewhere/key.pem", "deny"],
    ["grep", "./.env", "deny"],
    ["read", join(homedir(), ".ssh/config"), "deny"],
    ["read", "src/env.ts", "allow"],
    ["grep", undefined, "allow"],
  ])("%s %j: %s, with or without a context", async (name, path, expected) => {
    expect(await verdict(options, name, { path }, { workspace: "/w/app" })).toBe(expected);
    expect(await verdict(options, name, { path })).toBe(expected);
  });

  it("keep ** inside the workspace", async () => {
    const options = { allow: ["edit(**)", "edit(**/*.ts)", "edit(*/*)"] };
    expect(await verdict(options, "edit", { path: "a/b" })).toBe("allow");
    expect(await verdict(options, "edit", { path: "../a.ts" })).toBe("ask");
  });

  it("follow links, in the workspace's own path too", async () => {
    const real = join(tempDir(), "real");
    const workspace = `${real}-link`;
    mkdirSync(real);
    symlinkSync(real, workspace);
    const through = (name: string, path: string, target: string) =>
      verdict(options, name, { path }, { workspace, target: join(real, target) });
    expect(await through("edit", "src/a.ts", "src/a.ts")).toBe("allow");
    expect(await through("edit", "src/link", "package.json")).toBe("ask");
    expect(await through("read", "link", ".env")).toBe("deny");
    expect(await through("read", ".env", "config/local")).toBe("deny");
  });
});

it.each([
  ["https://docs.example.com/guide/a?b", "allow"],
  ["http://a.b.example.org/x", "allow"],
  ["http://localhost:3000/", "allow"],
  ["https://BÜCHER.example/", "allow"],
  ["http://docs.example.com/guide/a", "ask"],
  ["https://docs.example.com:8443/guide/a", "ask"],
  ["https://docs.example.com/guide/../admin", "ask"],
  ["https://docs.example.com@other.test/guide/a", "ask"],
  ["https://other.test/.example.org", "ask"],
  ["https://a.example.org.other.test/", "ask"],
  ["not a url", "ask"],
  ["http://WIKI.example.org.:81/%70rivate/x", "deny"],
])("matches the URL %s part by part", async (url, expected) => {
  const allowed = ["https://docs.example.com/guide/*", "*.example.org", "localhost:3000"];
  const allow = [...allowed, "bücher.example"].map((pattern) => `webfetch(${pattern})`);
  const deny = ["webfetch(https://wiki.example.org/private/*)"];
  expect(await verdict({ allow, deny }, "webfetch", { url })).toBe(expected);
});

it.each([
  [{ deny: ["bash(rm"] }, 'Bad deny rule "bash(rm"'],
  [{ allow: [""] }, "a tool's name"],
  [{ allow: [7] }, "Bad allow rule 7"],
  [{ ask: ["bash()"] }, "empty"],
  [{ deny: ["bash(curl * | sh)"] }, "one plain command"],
  [{ deny: ["bash(echo 'a)"] }, "quote"],
  [{ deny: ["*(secrets)"] }, "takes no pattern"],
  [{ deny: ["edit(src/{a,b)"] }, "pair up"],
  [{ allow: ["edit(!src)"] }, "negated"],
  [{ deny: ["edit(src\\a)"] }, "Windows"],
  [{ allow: ["webfetch(https://example.com*)"] }, "host or URL"],
  [{ deny: "bash" }, "must be a list"],
  [{ denied: [] }, 'no option "denied"'],
  [{ fallback: "yes" }, "fallback"],
])("refuses %j when the rules are built", (options, message) => {
  expect(() => rules(options as PermissionRules)).toThrow(message);
});
