import { readFile, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { codeOf, isRecord, messageOf } from "../../internal/index.js";
import type { LoadMcpConfigOptions, McpServers } from "../contract.js";
import { McpError } from "../mcp-error.js";
import { parseMcpServers } from "./parse-servers.js";

const MAX_BYTES = 4 * 1024 * 1024;

/**
 * Reads a `.mcp.json`, with its comments, trailing commas and `${VAR}`. The file names programs to
 * run, so connect only to one that the user trusts. It rejects with an `McpError`.
 *
 * @example
 * const fleet = await connectMcp(await loadMcpConfig(".mcp.json", { optional: true }));
 */
export async function loadMcpConfig(
  path = ".mcp.json",
  options: LoadMcpConfigOptions = {},
): Promise<McpServers> {
  const file = resolve(path);
  let servers: unknown;
  try {
    servers = serversIn(await parseJson(await readText(file)));
  } catch (error) {
    const isMissing = codeOf(error) === "ENOENT";
    if (isMissing && options.optional) return {};
    throw new McpError(
      "config",
      `${file}: ${isMissing ? "there is no such file" : messageOf(error)}.`,
    );
  }
  return parseMcpServers(servers, { ...options, source: file, cwd: options.cwd ?? dirname(file) });
}

async function readText(file: string): Promise<string> {
  const stats = await stat(file);
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_BYTES) throw new Error("it is larger than 4 MiB");
  const text = new TextDecoder().decode(await readFile(file));
  if (/[\0\uFFFD]/.test(text)) throw new Error("it is not UTF-8 text; save it as UTF-8");
  return text;
}

async function parseJson(text: string): Promise<unknown> {
  const { default: stripComments } = await import("strip-json-comments");
  const json = stripComments(text.replace(/\r\n?/g, "\n"), { trailingCommas: true });
  try {
    return JSON.parse(json.trim() === "" ? "{}" : json);
  } catch (error) {
    throw new Error(syntaxProblem(json, messageOf(error)));
  }
}

/** V8 gives either a position or a quotation, which might hold a secret. Both become a line. */
function syntaxProblem(json: string, message: string): string {
  const [, what = message, position, cut, quoted] =
    /^(.*?)(?: in JSON)?(?: at position (\d+).*|, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON)$/s.exec(
      message,
    ) ?? [];
  const quotedAt = quoted === undefined ? json.length : json.indexOf(quoted) + (cut ? 10 : 0);
  const line = json.slice(0, Number(position ?? quotedAt)).split("\n").length;
  return `line ${line} is not valid JSON (${what})`;
}

function serversIn(document: unknown): unknown {
  if (!isRecord(document)) throw new Error('it must hold an object with "mcpServers"');
  const servers = document.mcpServers ?? document.servers;
  if (servers !== undefined) return servers;
  const { $schema: _schema, ...rest } = document;
  const isServer = (entry: unknown): boolean =>
    isRecord(entry) && ("command" in entry || "url" in entry);
  // Plugins list their servers with no key around them.
  if (Object.values(rest).every(isServer)) return rest;
  throw new Error(`it has no "mcpServers", only ${JSON.stringify(Object.keys(rest).slice(0, 5))}`);
}
