import { homedir } from "node:os";
import { resolve } from "node:path";
import { isRecord, messageOf } from "../../internal/index.js";
import type {
  McpHttpConfig,
  McpOAuthConfig,
  McpServerConfig,
  McpServers,
  McpStdioConfig,
  ParseMcpServersOptions,
} from "../contract.js";
import { isLoopback } from "../loopback.js";
import { McpError } from "../mcp-error.js";
import { type Expand, Fields } from "./fields.js";
import { expander } from "./variables.js";

const MAX_SERVERS = 256;

const TRANSPORTS = new Map<string, "stdio" | "http" | "sse">([
  ["stdio", "stdio"],
  ["http", "http"],
  ["streamablehttp", "http"],
  ["sse", "sse"],
]);

/**
 * Checks an `mcpServers` object from a settings file, and fills in `${VAR}` and `${VAR:-default}`.
 * Fields meant for other programs are ignored. It throws an `McpError` that names the bad field.
 *
 * @example
 * const servers = parseMcpServers(settings.mcpServers, { source: "settings.json", cwd: workspace });
 */
export function parseMcpServers(value: unknown, options: ParseMcpServersOptions = {}): McpServers {
  const { source, env = process.env } = options;
  const cwd = resolve(options.cwd ?? ".");
  const expand = expander({ userHome: homedir(), ...env, workspaceFolder: cwd });
  return checkServers(value, { source, cwd, expand });
}

type Reading = { readonly source?: string; readonly cwd?: string; readonly expand?: Expand };

/** The servers in one spelling. Without `expand`, text is taken as it stands. */
export function checkServers(value: unknown, reading: Reading = {}): McpServers {
  const refuse = (problem: string): McpError =>
    new McpError("config", reading.source ? `${reading.source}: ${problem}` : problem);
  if (!isRecord(value)) throw refuse("mcpServers must be an object with an entry for each server.");
  if (isRecord(value.mcpServers)) throw refuse('Found "mcpServers"; pass the object inside it.');
  if (Object.keys(value).length > MAX_SERVERS) {
    throw refuse(`mcpServers may name at most ${MAX_SERVERS} servers.`);
  }
  const servers = Object.entries(value).filter(([name, entry]) => !isComment(name, entry));
  const entries = servers.map(([name, entry]) => {
    try {
      return [name, checkServer(entry, reading)];
    } catch (error) {
      throw refuse(`MCP server ${JSON.stringify(name)}: ${messageOf(error)}.`);
    }
  });
  return Object.fromEntries(entries);
}

/** Plain JSON has no comments, so people write them as entries. */
function isComment(name: string, entry: unknown): boolean {
  return typeof entry === "string" && /^(\/\/|[_$#])/.test(name);
}

function checkServer(entry: unknown, { cwd, expand }: Reading): McpServerConfig {
  if (!isRecord(entry)) throw new Error('it must be an object with a "command" or a "url"');
  const raw = new Fields(entry);
  const disabled = raw.flag("disabled") === true || raw.flag("enabled") === false;
  // A server that is switched off need not have its variables set.
  const fields = disabled ? raw : new Fields(entry, expand);
  const type = transportOf(fields);
  const config = type === "stdio" ? stdioConfig(fields, cwd) : httpConfig(fields, type);
  if (disabled) return { ...config, disabled };
  if ("url" in config) checkRequest(config);
  return config;
}

function transportOf(fields: Fields): "stdio" | "http" | "sse" {
  const named = fields.text("type") ?? fields.text("transport");
  if (named !== undefined) {
    const type = TRANSPORTS.get(named.toLowerCase().replace(/[-_]/g, ""));
    if (type) return type;
    throw new Error(`"type" must be "stdio", "http" or "sse", not ${JSON.stringify(named)}`);
  }
  const [command, url] = [fields.text("command"), urlOf(fields)];
  if ((command === undefined) === (url === undefined)) {
    throw new Error('it needs either a "command" or a "url"');
  }
  if (url === undefined) return "stdio";
  return URL.canParse(url) && /\/sse\/?$/.test(new URL(url).pathname) ? "sse" : "http";
}

function urlOf(fields: Fields): string | undefined {
  return fields.text("url") ?? fields.text("serverUrl") ?? fields.text("httpUrl");
}

function stdioConfig(fields: Fields, base: string | undefined): McpStdioConfig {
  const command = fields.text("command")?.trim();
  if (!command) throw new Error('it needs a "command"');
  const [args, env, folder] = [fields.list("args"), fields.map("env"), fields.text("cwd")];
  const cwd = base === undefined ? folder : resolve(base, folder ?? ".");
  return {
    type: "stdio",
    command,
    ...(args && { args }),
    ...(env && { env }),
    ...(cwd && { cwd }),
  };
}

function httpConfig(fields: Fields, type: "http" | "sse"): McpHttpConfig {
  const url = urlOf(fields)?.trim();
  if (!url) throw new Error('it needs a "url"');
  const [headers, oauth] = [fields.map("headers"), fields.object("oauth")];
  return { type, url, ...(headers && { headers }), ...(oauth && { oauth: oauthConfig(oauth) }) };
}

function oauthConfig(fields: Fields): McpOAuthConfig {
  const port = fields.text("callbackPort");
  return {
    clientId: fields.text("clientId"),
    clientSecret: fields.text("clientSecret"),
    scopes: fields.list("scopes"),
    redirectUri: fields.text("redirectUri") ?? (port && `http://localhost:${port}/callback`),
  };
}

/** Addresses and headers hold secrets, so no message quotes one. */
function checkRequest({ url, headers = {}, oauth }: McpHttpConfig): void {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (address?.protocol !== "https:" && address?.protocol !== "http:") {
    throw new Error('"url" must be an address that starts with https:// or http://');
  }
  if (address.username || address.password) {
    throw new Error('"url" must not hold a user name or password; use "headers"');
  }
  for (const [name, value] of Object.entries(headers)) {
    try {
      new Headers().set(name, value);
    } catch {
      throw new Error(
        `the header ${JSON.stringify(name)} has a character that HTTP does not allow`,
      );
    }
  }
  const back = oauth?.redirectUri;
  if (
    back &&
    !(back.startsWith("http://") && URL.canParse(back) && isLoopback(new URL(back).hostname))
  ) {
    throw new Error('"redirectUri" must be an http: address on 127.0.0.1 or localhost');
  }
}
