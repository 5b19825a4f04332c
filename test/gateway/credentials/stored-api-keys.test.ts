import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import {
  fileCredentialStore,
  type OAuthCredential,
  storedApiKeys,
} from "../../../src/gateway/credentials/index.js";
import { runScript } from "../../support/run-script.js";
import { tempDir } from "../../support/temp-dir.js";
import { authorizationServer } from "./authorization-server.js";

const NOW = 1_000_000;

async function loggedIn(login: Partial<OAuthCredential> = {}) {
  const server = await authorizationServer();
  const dir = tempDir();
  const path = join(dir, "credentials.json");
  const store = fileCredentialStore(path);
  const expired = {
    type: "oauth",
    accessToken: "access-0",
    refreshToken: "refresh-0",
    expiresAt: NOW,
  } as const;
  await store.update("acme", () => ({ ...expired, ...login }));
  const getApiKey = storedApiKeys(store, {
    env: {},
    oauth: { acme: server.config },
    now: () => NOW,
  });
  return { server, dir, path, store, getApiKey };
}

test("gives the current key or token, or nothing, without asking a server", async () => {
  const { server, store, getApiKey } = await loggedIn({ expiresAt: NOW + 120_000 });
  expect([await getApiKey("acme"), await getApiKey("openai")]).toEqual(["access-0", undefined]);
  await store.update("openai", () => ({ type: "apiKey", key: "sk-1" }));
  expect(await getApiKey("openai")).toBe("sk-1");
  expect(server.tokenRequests).toEqual([]);
});

test("refreshes once for many requests, a little ahead of expiry, and stores the new tokens", async () => {
  const { server, store, getApiKey } = await loggedIn({ expiresAt: NOW + 5000 });
  const keys = await Promise.all(Array.from({ length: 20 }, () => getApiKey("acme")));
  expect(keys).toEqual(Array(20).fill("access-1"));
  expect(server.tokenRequests).toHaveLength(1);
  expect(await store.get("acme")).toMatchObject({
    refreshToken: "refresh-1",
    expiresAt: NOW + 3_600_000,
  });
});

test("refreshes once for several processes, which lose none of each other's writes", async () => {
  const { server, dir, path, store } = await loggedIn();
  const script = fileURLToPath(new URL("user.ts", import.meta.url));
  const runs = await Promise.all(
    ["a", "b", "c"].map((name) => runScript(script, [path, JSON.stringify(server.config), name])),
  );
  expect(runs).toEqual(Array(3).fill({ stdout: "access-1\n", stderr: "", exitCode: 0 }));
  expect(server.tokenRequests).toHaveLength(1);
  expect(await store.list()).toHaveLength(1 + 3 * 10);
  expect(readdirSync(dir)).toEqual(["credentials.json"]);
});

test("uses what another writer stored while it waited, and does not undo a logout", async () => {
  for (const next of [{ type: "oauth", accessToken: "theirs" } as const, undefined]) {
    const { server, store } = await loggedIn();
    const get = (provider: string) =>
      store.get(provider).finally(() => store.update(provider, () => next));
    const getApiKey = storedApiKeys({ ...store, get }, { env: {}, oauth: { acme: server.config } });
    expect(await getApiKey("acme")).toBe(next?.accessToken);
    expect(server.tokenRequests).toEqual([]);
  }
});

test("keeps a refresh token that the server does not rotate", async () => {
  const { server, store, getApiKey } = await loggedIn();
  server.override = (response) => response.end('{"access_token":"next","expires_in":"600"}');
  expect(await getApiKey("acme")).toBe("next");
  expect(await store.get("acme")).toMatchObject({
    refreshToken: "refresh-0",
    expiresAt: NOW + 600_000,
  });
});

test("says to log in again when the refresh token is refused, without quoting it", async () => {
  const { getApiKey } = await loggedIn({ refreshToken: "revoked-secret" });
  await expect(getApiKey("acme")).rejects.toMatchObject({
    kind: "auth",
    message: expect.stringMatching(
      /"acme".*invalid_grant: Unknown token \[redacted\]\. Log in again\.$/,
    ),
  });
});

test("says what is missing when an expired login cannot be refreshed", async () => {
  const { getApiKey, store } = await loggedIn({ refreshToken: undefined });
  await expect(getApiKey("acme")).rejects.toThrow(/no refresh token/);
  await expect(storedApiKeys(store)("acme")).rejects.toThrow(/no OAuth client is configured/);
});

test("rides out an outage on a token that is still good, and otherwise fails retryably", async () => {
  const early = await loggedIn({ expiresAt: NOW + 5000 });
  early.server.override = (response) => response.writeHead(503).end();
  expect(await early.getApiKey("acme")).toBe("access-0");

  const { server, getApiKey } = await loggedIn();
  server.override = (response) => response.destroy();
  await expect(getApiKey("acme")).rejects.toMatchObject({ kind: "transport", retryable: true });
  server.override = undefined;
  expect(await getApiKey("acme")).toBe("access-1");
});
