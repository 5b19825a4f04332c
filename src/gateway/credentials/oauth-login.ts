import type { OAuthConfig, OAuthCredential, OAuthLoginOptions } from "./contract.js";

/**
 * Logs a user in through their browser, with PKCE and a redirect to loopback, and returns the
 * tokens for the host to store. It rejects with a `GatewayError`.
 *
 * @example
 * const tokens = await oauthLogin(client, { open: (url) => console.log(`Sign in at ${url}`) });
 * await credentials.update("acme", () => tokens);
 */
export async function oauthLogin(
  config: OAuthConfig,
  options: OAuthLoginOptions,
): Promise<OAuthCredential> {
  const { runPkceFlow } = await import("./pkce-flow.js");
  return runPkceFlow(config, options);
}
