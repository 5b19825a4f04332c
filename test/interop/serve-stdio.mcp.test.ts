import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { spawnScript } from "../support/run-script.js";
import { tempDir } from "../support/temp-dir.js";
import { INITIALIZE } from "./support.js";

describe("over stdio", () => {
  test("the official client reads a file", async () => {
    const workspace = tempDir();
    writeFileSync(join(workspace, "a.txt"), "alpha\n");
    const client = new Client({ name: "test", version: "1" });
    const args = ["--import", "tsx", "test/interop/served.ts", workspace];
    const env = { TSX_TSCONFIG_PATH: resolve("tsconfig.dev.json") };
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
    onTestFinished(() => client.close());
    expect(
      JSON.stringify(await client.callTool({ name: "read", arguments: { path: "a.txt" } })),
    ).toContain("alpha");
  });

  test("the server exits when its stdin closes, even in the middle of a command", async () => {
    const server = spawnScript("test/interop/served.ts", [tempDir()]);
    onTestFinished(() => void server.kill("SIGKILL"));
    const params = {
      name: "bash",
      arguments: { command: "echo begun; sleep 600" },
      _meta: { progressToken: 1 },
    };
    for (const message of [INITIALIZE, { jsonrpc: "2.0", id: 1, method: "tools/call", params }]) {
      server.stdin.write(`${JSON.stringify(message)}\n`);
    }
    server.stdout.on("data", (chunk) => String(chunk).includes("begun") && server.stdin.end());
    expect(await once(server, "close")).toEqual([0, null]);
  });
});
