// The four short entry points, one after another. The provider is a mock on loopback, so this
// needs no key: use a real model id and drop `providers` to go live.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Agent, createLsTool, SessionManager } from "continuo/agent";
import { type Context, complete } from "continuo/ai";
import { MCPClient, MCPServer } from "continuo/mcp";
import { compactHistory } from "continuo/memory";
import { mockProvider } from "continuo/testing";

const mock = await mockProvider([
  "Hello.",
  { toolCalls: [{ name: "mcp__files__ls" }] },
  "There is one file, sessions.jsonl. ".repeat(200),
  "It holds this conversation.",
  "The user asked about the folder, which holds sessions.jsonl.",
]);
const { modelId, providers } = mock;
const workspace = await mkdtemp(join(tmpdir(), "continuo-facades-"));

const context: Context = { messages: [{ role: "user", content: "Hi", timestamp: Date.now() }] };
const [greeting] = (await complete(modelId, context, { providers })).content;
if (greeting?.type === "text") console.log(`ai: ${greeting.text}`);

const server = await MCPServer.start({ tools: [createLsTool()], workspace, http: {} });
const client = await MCPClient.connect("files", { url: server.url as string });
console.log(`mcp: ${client.status().tools.join(", ")}`);

const sessions = new SessionManager(join(workspace, "sessions.jsonl"));
const agent = new Agent({
  modelId,
  providers,
  tools: client.tools(),
  ...(await sessions.open("main")),
});
agent.followUp("What is in it?");
await agent.prompt("What is in this folder?");
console.log(`agent: ${(await sessions.entries("main")).length} messages stored`);

const { messages } = agent.state;
const shorter = await compactHistory({ messages }, { modelId, providers, force: true });
console.log(`memory: ${messages.length} messages became ${shorter.length}`);

await client.close();
await Promise.all([server.close(), mock.close(), rm(workspace, { recursive: true })]);
