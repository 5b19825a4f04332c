import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A strict authorization server on loopback: it verifies PKCE, and codes and refresh tokens work once. */
export async function authorizationServer() {
  let authorization: URLSearchParams | undefined;
  let issued = 0;
  const state = {
    tokenRequests: [] as URLSearchParams[],
    /** Answers token requests in the server's place. */
    override: undefined as ((response: ServerResponse) => void) | undefined,
  };

  function accepts(form: URLSearchParams) {
    if (form.get("client_id") !== "test-client") return false;
    if (form.get("grant_type") === "refresh_token")
      return form.get("refresh_token") === `refresh-${issued}`;
    const asked = authorization;
    authorization = undefined;
    const proof = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    return (
      form.get("grant_type") === "authorization_code" &&
      form.get("code") === "the+code" &&
      form.get("redirect_uri") === asked?.get("redirect_uri") &&
      asked?.get("code_challenge_method") === "S256" &&
      asked.get("code_challenge") === proof
    );
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    if (url.pathname === "/authorize") {
      authorization = url.searchParams;
      const query = new URLSearchParams({
        code: "the+code",
        state: authorization.get("state") ?? "",
      });
      return response
        .writeHead(302, { location: `${authorization.get("redirect_uri")}?${query}` })
        .end();
    }
    const form = new URLSearchParams(await text(request));
    state.tokenRequests.push(form);
    if (state.override) return state.override(response);
    if (!accepts(form)) {
      const error_description = `Unknown token ${form.get("refresh_token")}`;
      return response
        .writeHead(400)
        .end(JSON.stringify({ error: "invalid_grant", error_description }));
    }
    issued++;
    const tokens = { access_token: `access-${issued}`, refresh_token: `refresh-${issued}` };
    response.end(JSON.stringify({ ...tokens, token_type: "Bearer", expires_in: 3600 }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const config = {
    clientId: "test-client",
    authorizationUrl: `${origin}/authorize`,
    tokenUrl: `${origin}/token`,
  };
  return Object.assign(state, { config });
}
