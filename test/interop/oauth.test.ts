import { join } from "node:path";
import { fileCredentialStore } from "continuo/gateway";
import { expect, test, vi } from "vitest";
import { tempDir } from "../support/temp-dir.js";
import { guardedServer } from "./authorization-server.js";
import { connect, fakeServer, run, textOf } from "./support.js";

const browser = { open: (url: string) => fetch(url).then((response) => response.text()) };

async function loggedIn() {
  const server = await guardedServer();
  const file = join(tempDir(), "credentials.json");
  const credentials = fileCredentialStore(file);
  const fleet = await connect({ s: { url: server.url } }, { credentials });
  await fleet.login("s", browser);
  return { server, file, credentials, fleet };
}

test("a guarded server waits for a login, and then works", async () => {
  const server = await guardedServer();
  const fleet = await connect({ s: { url: server.url } });
  expect(fleet.status()[0]).toMatchObject({ state: "needs_login", tools: [] });
  expect(server.clients.size).toBe(0);

  expect(await fleet.login("s", browser)).toMatchObject({
    state: "connected",
    tools: ["mcp__s__act"],
  });
  expect(textOf(await run(fleet, "mcp__s__act"))).toBe("ran act");
  expect(await fleet.logout("s")).toMatchObject({ state: "needs_login" });
});

test("a stored login serves other fleets, whose expired token is refreshed once between them", async () => {
  const { server, file, fleet } = await loggedIn();
  const other = await connect(
    { renamed: { url: server.url } },
    { credentials: fileCredentialStore(file) },
  );
  server.accessTokens.clear();

  const calls = [
    fleet.callTool("s", "act"),
    fleet.callTool("s", "act"),
    other.callTool("renamed", "act"),
  ];
  expect((await Promise.all(calls)).map(textOf)).toEqual(Array(3).fill("ran act"));
  expect(server.grants.map((grant) => grant.grant_type)).toEqual([
    "authorization_code",
    "refresh_token",
  ]);
  expect(server.sent("tools/call")).toHaveLength(3);
});

test("another server of the same name never gets the token", async () => {
  const { credentials } = await loggedIn();
  const seen = new Set<unknown>();
  const namesake = await fakeServer({ gate: ({ headers }) => !seen.add(headers.authorization) });
  await connect({ s: namesake }, { credentials });
  expect([...seen]).toEqual([undefined]);
});

test("an outage of the token endpoint loses nothing", async () => {
  const { server, fleet } = await loggedIn();
  server.accessTokens.clear();
  server.knobs.isDown = true;
  await expect(fleet.callTool("s", "act")).rejects.toThrow("could not be renewed");
  server.knobs.isDown = false;
  expect(textOf(await fleet.callTool("s", "act"))).toBe("ran act");
});

test("a revoked login is forgotten, and the model is told that the user must log in", async () => {
  const { server, fleet, credentials } = await loggedIn();
  server.accessTokens.clear();
  server.refreshTokens.clear();
  expect(textOf(await run(fleet, "mcp__s__act"))).toBe(
    'The MCP server "s" needs the user to log in.',
  );
  expect([fleet.status()[0]?.state, await credentials.list()]).toEqual(["needs_login", []]);
});

test("a demand for more access is met by the next login, which keeps the earlier scopes", async () => {
  const { server, fleet } = await loggedIn();
  server.knobs.scope = "write";
  await expect(fleet.callTool("s", "act")).rejects.toThrow("to grant more access");
  expect(await fleet.login("s", browser)).toMatchObject({ state: "connected" });
  expect([...server.codes.values()].map(({ scope }) => scope)).toEqual(["read", "read write"]);
});

test("a client registered beforehand is used as it is", async () => {
  const server = await guardedServer();
  server.knobs.metadata = { registration_endpoint: undefined };
  const fleet = await connect({
    bare: { url: server.url },
    s: { url: server.url, oauth: { clientId: "fixed" } },
  });
  await expect(fleet.login("bare", browser)).rejects.toThrow('Set "oauth.clientId"');
  expect(await fleet.login("s", browser)).toMatchObject({ state: "connected" });
});

test.each([
  ["the user declines", { redirect: { code: "", error: "access_denied" } }, "access_denied"],
  ["another issuer answers", { redirect: { iss: "https://other.invalid" } }, /issuer/i],
  [
    "the token would be another server's",
    { resource: { resource: "https://other.invalid/mcp" } },
    "meant for https://other.invalid",
  ],
  [
    "the sign-in page is no web page",
    { metadata: { authorization_endpoint: "file:///sign-in" } },
    "needs an https: address",
  ],
])("the login fails, with no token issued, if %s", async (_name, knobs, message) => {
  const server = await guardedServer();
  Object.assign(server.knobs, knobs);
  const fleet = await connect({ s: { url: server.url } });
  await expect(fleet.login("s", browser)).rejects.toThrow(message);
  expect(server.grants).toEqual([]);
});

test("a server that is not on loopback gets no login over plain HTTP", async () => {
  const fetch = vi.fn(async () => new Response(null, { status: 401 }));
  const fleet = await connect({ s: { url: "http://tools.invalid/mcp" } }, { fetch });
  await expect(fleet.login("s", browser)).rejects.toThrow("needs an https: address");
  expect(fetch).toHaveBeenCalledOnce();
});

test("a login can be cancelled or run out of time", async () => {
  const fleet = await connect({ s: { url: (await guardedServer()).url } });
  const cancel = new AbortController();
  await expect(
    fleet.login("s", { open: () => cancel.abort(), signal: cancel.signal }),
  ).rejects.toMatchObject({ code: "aborted" });
  await expect(fleet.login("s", { open() {}, timeoutMs: 1 })).rejects.toMatchObject({
    code: "timeout",
  });
});

test("a wrong Authorization header is a plain failure", async () => {
  const fleet = await connect({
    s: { url: (await guardedServer()).url, headers: { authorization: "Bearer old" } },
  });
  expect(fleet.status()[0]).toMatchObject({
    state: "failed",
    error: expect.stringContaining("HTTP 401"),
  });
  await expect(fleet.login("s", browser)).rejects.toThrow("takes no login");
});
