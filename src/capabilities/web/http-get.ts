import { lookup } from "node:dns";
import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { addAbortSignal, pipeline, type Readable } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { codeOf, messageOf, oneLine } from "../../internal/index.js";

/** How to make one request. */
export type GetOptions = {
  readonly headers: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
  mayConnect(hostname: string, address: string): boolean;
};

function refusal(hostname: string): Error {
  return new Error(`${hostname} is not a public address, and only public ones may be fetched.`);
}

/** The socket connects to the very addresses that are checked, so a second answer cannot differ. */
function checkedLookup(mayConnect: GetOptions["mayConnect"]): LookupFunction {
  return (hostname, options, done) => {
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return done(error, []);
      const allowed = found.filter(({ address }) => mayConnect(hostname, address));
      const [first] = allowed;
      if (!first) return done(refusal(hostname), []);
      return options.all ? done(null, allowed) : done(null, first.address, first.family);
    });
  };
}

/** Sends a `GET` and resolves with the response's head. It follows no redirect. */
export function httpGet(url: URL, options: GetOptions): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    // Node looks up only names, so a literal address is checked here.
    const literal = url.hostname.replace(/^\[|\]$/g, "");
    if (isIP(literal) && !options.mayConnect(literal, literal)) throw refusal(literal);
    const get = url.protocol === "https:" ? getHttps : getHttp;
    const headers = { "user-agent": "continuo", "accept-encoding": "gzip, br", ...options.headers };
    // No shared agent: a pooled socket or a proxy would skip the check.
    const settings = { headers, agent: false, lookup: checkedLookup(options.mayConnect) };
    get(url, { ...settings, signal: options.signal }, resolve).on("error", reject);
  });
}

function decompressed(response: IncomingMessage): Readable {
  const encoding = response.headers["content-encoding"]?.toLowerCase() || "identity";
  if (encoding === "identity") return response;
  // A failure anywhere destroys the last stream, which is how the reader hears of it.
  const ignore = (): void => {};
  if (encoding === "br") return pipeline(response, createBrotliDecompress(), ignore);
  if (!["gzip", "x-gzip", "deflate"].includes(encoding)) {
    throw new Error(`The response has the unsupported encoding "${oneLine(encoding, 40)}".`);
  }
  return pipeline(response, createUnzip({ finishFlush: constants.Z_SYNC_FLUSH }), ignore);
}

/** Reads at most `maxBytes` of a body, counted after decompression, and hangs up. */
export async function readBody(
  response: IncomingMessage,
  maxBytes: number,
  signal: AbortSignal,
): Promise<{ bytes: Buffer; isCut: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(signal, decompressed(response))) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } finally {
    response.destroy();
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), isCut: size > maxBytes };
}

/** Why a request failed, in one line. A failure to reach any of several addresses has only a code. */
export function failureOf(error: unknown): string {
  if (codeOf(error) === "ECONNRESET") return "The connection closed before the response was whole.";
  return oneLine(messageOf(error) || (codeOf(error) ?? "The request failed."));
}
