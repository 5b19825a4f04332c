// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way.
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { loadMcpConfig, McpError, parseMcpServers } from "continuo/interop";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempDir } from "../support/temp-dir.js";

const SAMPLE = `{
  // The team's servers
  "mcpServers": {
    "files": {
      "command": "npx",
      "args": ["-y", "server", "\${workspaceFolder}", 8080,], /* no quotes */
      "env": { "LEVEL": "\${LEVEL:-info}", "NAME": "Zoë" },
      "autoApprove": [],
    },
    "docs": { "type": "Streamable-HTTP", "url": "https://example.com//mcp", "headers": { "Authorization": "Bearer \${env:TOKEN}" } },
    "old": { "url": "\${UNSET}", "disabled": true },
  },
}
`;

function saved(content: string | Buffer) {
  const file = join(tempDir(), ".mcp.json");
  writeFileSync(file, content);
  return file;
}

test.each([
  ["clean", SAMPLE],
  ["with a BOM and CRLF", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`],
  ["with CR", SAMPLE.replaceAll("\n", "\r")],
  ["under an editor's key", SAMPLE.replace("mcpServers", "servers")],
])("a file %s", async (_name, content) => {
  const file = saved(content);
  const cwd = dirname(file);
  expect(await loadMcpConfig(file, { env: { TOKEN: "$&${LEVEL}", LEVEL: "" } })).toEqual({
    files: {
      type: "stdio",
      command: "npx",
      args: ["-y", "server", cwd, "8080"],
      env: { LEVEL: "info", NAME: "Zoë" },
      cwd,
    },
    docs: {
      type: "http",
      url: "https://example.com//mcp",
      headers: { Authorization: "Bearer $&${LEVEL}" },
    },
    old: { type: "http", url: "${UNSET}", disabled: true },
  });
});

test("an editor's file speaks of the workspace above its folder", async () => {
  const workspace = tempDir();
  const file = join(workspace, ".vscode", "mcp.json");
  mkdirSync(dirname(file));
  writeFileSync(file, '{ "servers": { "a": { "command": "x", "args": ["${workspaceFolder}"] } } }');
  expect((await loadMcpConfig(file)).a).toMatchObject({ args: [workspace], cwd: workspace });
});

test("the home folder, a comment written as an entry, and an untyped /sse address", () => {
  const servers = {
    "//": "Ours",
    local: { command: "~/bin/x", args: ["${userHome}", "~"], cwd: "~" },
    old: { url: "https://example.com/sse?team=1" },
    typed: { type: "http", url: "https://example.com/sse" },
  };
  const home = homedir();
  expect(parseMcpServers(servers, { env: {} })).toEqual({
    local: { type: "stdio", command: `${home}/bin/x`, args: [home, "~"], cwd: home },
    old: { ...servers.old, type: "sse" },
    typed: servers.typed,
  });
});

test("an empty, bare or optional file", async () => {
  const missing = join(tempDir(), "none.json");
  expect(await loadMcpConfig(saved("// Nothing yet\n"))).toEqual({});
  expect(await loadMcpConfig(saved('{ "a": { "command": "x" } }'))).toHaveProperty(
    "a.command",
    "x",
  );
  expect(await loadMcpConfig(missing, { optional: true })).toEqual({});
  await expect(loadMcpConfig(missing)).rejects.toThrow(`${missing}: there is no such file.`);
  await expect(loadMcpConfig(tempDir())).rejects.toThrow("it is not a file");
});

test.each([
  [SAMPLE, 'MCP server "docs": "headers.Authorization" uses the variable TOKEN, which is not set'],
  [SAMPLE.replace('"npx",', '"npx"'), "line 6 is not valid JSON"],
  [SAMPLE.replace('"Zoë"', "hunter2"), "line 7 is not valid JSON"],
  [SAMPLE.replace("Zoë", "C:\\Users"), "line 7 is not valid JSON"],
  [SAMPLE.replace("mcpServers", "mcpservers"), 'it has no "mcpServers", only ["mcpservers"]'],
  [Buffer.from(SAMPLE, "utf16le"), "save it as UTF-8"],
  [Buffer.from(SAMPLE, "latin1"), "save it as UTF-8"],
  [" ".repeat(5_000_000), "larger than 4 MiB"],
])("bad file %# names its cause, and quotes no secret", async (content, message) => {
  const file = saved(content);
  const error = await loadMcpConfig(file, { env: {} }).catch((thrown) => thrown);
  expect(error.message).toContain(`${file}: `);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("hunter2");
});

test.each([
  [{}, 'either a "command" or a "url"'],
  [{ command: "x", url: "https://example.com" }, 'either a "command" or a "url"'],
  [{ type: "ws", url: "wss://example.com" }, '"type" must be "stdio", "http" or "sse", not "ws"'],
  [{ command: "x", args: "-y server" }, '"args" must be a list of strings'],
  [{ command: "x", env: { A: {} } }, '"env.A" must be a string'],
  [{ command: "x", args: ["${input:key}"] }, "which an editor asks for"],
  [{ command: "x", disabled: "yes" }, '"disabled" must be true or false'],
  [{ url: "example.com/mcp" }, "starts with https://"],
  [{ url: "https://me:pw@example.com" }, "user name or password"],
  [{ url: "https://example.com", headers: { A: "a\nb" } }, 'the header "A"'],
  [
    { url: "https://example.com", oauth: { redirectUri: "https://example.com" } },
    '"redirectUri" must be',
  ],
])("the entry %j is refused", (entry, message) => {
  const parse = () => parseMcpServers({ s: entry }, { source: "settings.json" });
  expect(parse).toThrow('settings.json: MCP server "s": ');
  expect(parse).toThrow(message);
});

test("any entry is either refused by name, or settles in one pass", () => {
  const key = fc.constantFrom(
    "type",
    "command",
    "url",
    "args",
    "env",
    "cwd",
    "headers",
    "oauth",
    "disabled",
  );
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom("x", "http", "https://example.com"),
  );
  fc.assert(
    fc.property(fc.dictionary(key, value, { maxKeys: 3 }), (entry) => {
      let servers: unknown;
      try {
        servers = parseMcpServers({ s: entry }, { env: {} });
      } catch (error) {
        expect(error).toBeInstanceOf(McpError);
        return;
      }
      expect(parseMcpServers(servers, { env: {} })).toEqual(servers);
    }),
    { seed: 1, numRuns: 300 },
  );
});
