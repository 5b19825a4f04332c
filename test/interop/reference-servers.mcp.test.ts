import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createConductor } from "continuo";
import { connectMcp, type McpFleet } from "continuo/interop";
import { mockProvider } from "continuo/testing";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { tempDir } from "../support/temp-dir.js";
import { connect, PNG, run, textOf } from "./support.js";

const programOf = (name: string) =>
  `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;

describe("server-everything", () => {
  let fleet: McpFleet;
  beforeAll(async () => {
    fleet = await connectMcp(
      { all: { command: process.execPath, args: [programOf("everything")] } },
      { resourceTools: true },
    );
  });
  afterAll(() => fleet.close());

  test("its tools run in a session, and their image reaches the provider", async () => {
    const toolCalls = [
      { name: "mcp__all__get-sum", arguments: { a: 2, b: 3 } },
      { name: "mcp__all__get-tiny-image" },
    ];
    const provider = await mockProvider([{ toolCalls }, "Done."], {
      api: "anthropic-messages",
      model: { input: ["text", "image"] },
    });
    onTestFinished(() => provider.close());
    const session = createConductor({ ...provider });
    fleet.attach(session);

    expect((await session.submit("Go")).fault).toBeUndefined();
    const sent = JSON.stringify(provider.requests[1]?.body);
    expect(sent).toContain("The sum of 2 and 3 is 5.");
    expect(sent).toContain('"media_type":"image/png"');
    expect(fleet.status()[0]).toMatchObject({
      state: "connected",
      instructions: expect.any(String),
    });
  });

  test("structured content, links and bad arguments", async () => {
    const weather = await run(fleet, "mcp__all__get-structured-content", { location: "Chicago" });
    expect(weather.details).toEqual({ structuredContent: JSON.parse(textOf(weather)) });
    expect(textOf(await run(fleet, "mcp__all__get-resource-links", { count: 1 }))).toContain(
      "[Resource link: demo://",
    );
    expect(await run(fleet, "mcp__all__get-sum", { a: "two" })).toMatchObject({ isError: true });
  });

  test("resources and templates, for the host and for the model", async () => {
    const resources = await fleet.resources("all");
    const template = resources.find(
      (resource) => resource.template && resource.uri.includes("text"),
    );
    const uri = template?.uri.replace(/\{\w+\}/, "7") ?? "";
    expect(await fleet.readResource("all", uri)).toMatchObject([
      { uri, text: expect.stringContaining("Resource 7") },
    ]);
    expect(textOf(await run(fleet, "mcp_list_resources", { server: "all" }))).toContain(
      resources[0]?.uri,
    );
    expect(textOf(await run(fleet, "mcp_read_resource", { server: "all", uri }))).toContain(
      "Resource 7",
    );
    await expect(fleet.readResource("all", "demo://none")).rejects.toMatchObject({
      code: "rejected",
    });
  });

  test("prompts", async () => {
    const prompt = (await fleet.prompts("all")).find(({ name }) => name === "args-prompt");
    expect(prompt?.arguments?.[0]).toMatchObject({ name: "city", required: true });
    expect(await fleet.getPrompt("all", "args-prompt", { city: "Oslo" })).toEqual([
      { role: "user", content: { type: "text", text: expect.stringContaining("Oslo") } },
    ]);
  });
});

/** The reference server listens on every interface; this binds it to a free port on loopback. */
const ON_LOOPBACK = `import { Server } from "node:net";
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port));
};`;

test.each([
  ["http", "streamableHttp", "/mcp"],
  ["sse", "sse", "/sse"],
] as const)(
  "server-everything over %s works, and its death fails the call under way",
  async (type, mode, path) => {
    const preload = `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
    const server = spawn(process.execPath, ["--import", preload, programOf("everything"), mode], {
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    onTestFinished(() => void server.kill("SIGKILL"));
    const [port] = await once(server, "message");
    const fleet = await connect({ all: { type, url: `http://127.0.0.1:${port}${path}` } });
    expect(textOf(await run(fleet, "mcp__all__echo", { message: "hi" }))).toBe("Echo: hi");

    const args = { duration: 600, steps: 12_000 };
    const progress = vi.fn(() => server.kill("SIGKILL"));
    const outcome = await run(fleet, "mcp__all__trigger-long-running-operation", args, progress);
    expect(progress).toHaveBeenCalledWith("1/12000\n");
    expect(textOf(outcome)).toMatch(/gave no result.*was not sent again/);
  },
);

test("server-filesystem writes, reads text once and images as images, and reports a refusal", async () => {
  const [dir, outside] = [tempDir(), tempDir()];
  writeFileSync(join(dir, "dot.png"), Buffer.from(PNG, "base64"));
  const fleet = await connect(
    { fs: { command: process.execPath, args: [programOf("filesystem"), dir] } },
    { trustReadOnlyHints: true },
  );
  const path = join(dir, "note.txt");

  await run(fleet, "mcp__fs__write_file", { path, content: "héllo\n" });
  expect(readFileSync(path, "utf8")).toBe("héllo\n");
  expect(textOf(await run(fleet, "mcp__fs__read_text_file", { path }))).toBe("héllo\n");
  expect(textOf(await run(fleet, "mcp__fs__read_media_file", { path: join(dir, "dot.png") }))).toBe(
    "<image>",
  );
  expect(await run(fleet, "mcp__fs__list_directory", { path: outside })).toMatchObject({
    isError: true,
  });
  const readOnly = Object.fromEntries(fleet.tools().map((tool) => [tool.name, tool.readOnly]));
  expect(readOnly).toMatchObject({ mcp__fs__read_text_file: true, mcp__fs__write_file: false });
  expect([
    await fleet.resources("fs"),
    await fleet.prompts("fs"),
    fleet.status()[0]?.warnings,
  ]).toEqual([[], [], []]);
});
