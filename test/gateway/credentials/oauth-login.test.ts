import { expect, test, vi } from "vitest";
import { oauthLogin } from "../../../src/gateway/credentials/index.js";
import { authorizationServer } from "./authorization-server.js";

const logIn: typeof oauthLogin = (config, options) => oauthLogin(config, { env: {}, ...options });
const browse = async (url: string) => (await fetch(url)).text();

function redirectOf(url: string, query: Record<string, string>) {
  const asked = new URL(url).searchParams;
  return `${asked.get("redirect_uri")}?${new URLSearchParams({ state: asked.get("state") ?? "", ...query })}`;
}

test("trades the browser's code and its proof for tokens", async () => {
  const { config } = await authorizationServer();
  const open = vi.fn(browse);
  const extras = {
    scopes: ["models", "offline"],
    authorizationParams: { audience: "api", state: "mine" },
  };
  const tokens = await logIn({ ...config, ...extras }, { open, now: () => 1000 });

  expect(tokens).toEqual({
    type: "oauth",
    accessToken: "access-1",
    refreshToken: "refresh-1",
    expiresAt: 3_601_000,
  });
  expect(await open.mock.results[0]?.value).toContain("You can close this tab");
  expect(Object.fromEntries(new URL(open.mock.calls[0]?.[0] ?? "").searchParams)).toMatchObject({
    response_type: "code",
    scope: "models offline",
    audience: "api",
    state: expect.stringMatching(/^[\w-]{22}$/),
    redirect_uri: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/callback$/),
  });
});

test("turns away a redirect with the wrong state, and keeps waiting", async () => {
  const server = await authorizationServer();
  const open = async (url: string) => {
    expect((await fetch(redirectOf(url, { code: "stale", state: "old" }))).status).toBe(400);
    expect((await fetch(new URL("/favicon.ico", redirectOf(url, {})))).status).toBe(404);
    await browse(url);
  };
  expect(await logIn(server.config, { open })).toMatchObject({ accessToken: "access-1" });
  expect(server.tokenRequests).toHaveLength(1);
});

test("reports a refusal in the server's words, on one line", async () => {
  const { config } = await authorizationServer();
  const open = (url: string) =>
    browse(redirectOf(url, { error: "access_denied", error_description: "No\nthanks" }));
  await expect(logIn(config, { open })).rejects.toMatchObject({
    kind: "auth",
    message: "The login was refused: access_denied: No thanks.",
  });
});

test("ends, and frees its port, when aborted, timed out or unable to open a browser", async () => {
  const { config } = await authorizationServer();
  const stop = new AbortController();
  let redirectUri = "";
  const open = (url: string) => {
    redirectUri = new URL(url).searchParams.get("redirect_uri") ?? "";
    stop.abort();
  };
  await expect(logIn(config, { open, signal: stop.signal })).rejects.toMatchObject({
    kind: "aborted",
  });

  const samePort = { ...config, redirectUri };
  await expect(logIn(samePort, { open() {}, timeoutMs: 1 })).rejects.toMatchObject({
    kind: "timeout",
  });
  const broken = () => Promise.reject(new Error("no browser"));
  await expect(logIn(samePort, { open: broken })).rejects.toThrow("no browser");
});

test("names a bad address or a taken port before any browser opens", async () => {
  const { config } = await authorizationServer();
  const open = vi.fn();
  for (const [change, message] of [
    [{ tokenUrl: "token" }, /tokenUrl must be an https: address/],
    [
      { authorizationUrl: config.authorizationUrl.replace("http", "ftp") },
      /authorizationUrl must be/,
    ],
    [{ redirectUri: "myapp://callback" }, /redirectUri must be an http: address on 127/],
    [{ redirectUri: config.tokenUrl }, /Cannot wait for the login on 127.*EADDRINUSE/],
  ] as const) {
    await expect(logIn({ ...config, ...change }, { open })).rejects.toThrow(message);
  }
  expect(open).not.toHaveBeenCalled();
});

test.each([
  ["an error under HTTP 200", 200, '{"error":"bad_verification_code"}', /bad_verification_code/],
  ["a web page", 502, "<html>", /HTTP 502 with no access token/],
  ["a redirect", 307, "", /HTTP 307/],
  ["a flood", 200, " ".repeat(2 ** 21), /larger than 1 MiB/],
])("fails clearly when the token endpoint answers with %s", async (_, status, body, message) => {
  const server = await authorizationServer();
  server.override = (response) => response.writeHead(status, { location: "/moved" }).end(body);
  await expect(logIn(server.config, { open: browse })).rejects.toThrow(message);
  expect(server.tokenRequests).toHaveLength(1);
});

test("asks for tokens through the host's own fetch", async () => {
  const { config } = await authorizationServer();
  const own = vi.fn(fetch);
  await logIn(config, { open: browse, fetch: own });
  expect(own.mock.calls.map(([url]) => url)).toEqual([config.tokenUrl]);
});
