import { messageOf, utf8Bytes } from "../../internal/index.js";
import { withFilesReady } from "../history/attachments.js";
import { type EncodedHistory, encodeHistory } from "../history/encoded-history.js";
import { fingerprint, SHORT_CALL_ID } from "../history/names.js";
import type { ToolLoads } from "../history/valid-history.js";
import { wellFormedJson } from "../json.js";
import { pdfTokens } from "../pdf-limits.js";
import { configError, isAddress } from "../providers/check.js";
import type { Route } from "../providers/resolve.js";
import type { HttpRequest } from "../transport/transport.js";
import { cacheTtlOf, noKeepAlive } from "./caching.js";
import { toolLoads } from "./deferred-tools.js";
import type { Ask, Attempt, Dialect, WireRequest } from "./dialect.js";
import { BYTES_PER_TOKEN, outputLimit } from "./output-limit.js";
import { fitSettings } from "./settings.js";
import { offerTools } from "./tools.js";

const BODY_END = utf8Bytes("]}");

/** Turns a conversation into the HTTP request of one dialect. */
export function prepareRequest(
  dialect: Dialect,
  attempt: Attempt,
  apiKey: string | undefined,
): { ask: Ask; request: HttpRequest } {
  const { route, conversation, options, reply } = attempt;
  const system = conversation.system?.trim() ? conversation.system : undefined;
  const { tools, thinking, settings } = fitSettings(route, options, offerTools(attempt));
  const loads = toolLoads(attempt, { tools, settings });
  const deferred = new Set([...loads.values()].flat());
  const prefix = route.thinking?.prefixBound
    ? fingerprint(JSON.stringify([system, tools?.filter((tool) => !deferred.has(tool))]))
    : undefined;
  const history = historyFor(dialect, attempt, prefix, loads);
  reply.prefix = history.prefix;

  const ask: Ask = {
    route,
    system,
    tools,
    deferred,
    messages: conversation.messages,
    history,
    thinking,
    settings,
    maxTokens: outputLimit({ route, system, tools, history }, options.maxTokens),
    cacheKey: options.cacheKey?.slice(0, 64),
    cacheTtl: cacheTtlOf(route.model, options.cacheTtl) === "1h" ? "1h" : undefined,
  };
  const wire = options.keepAlive ? dialect.keepAlive?.(ask) : dialect.request(ask);
  if (!wire) throw noKeepAlive(route);
  const headers = headersOf(dialect, wire, ask, apiKey);
  return { ask, request: { url: urlOf(route, wire.path), headers, body: bodyOf(wire, ask) } };
}

function historyFor(
  dialect: Dialect,
  { route, conversation, wireKeys }: Attempt,
  prefix: number | undefined,
  loads: ToolLoads,
): EncodedHistory {
  const { model, quirks } = route;
  const { staleReplies } = route.changes;
  const own = dialect.rules(route);
  const renamed = [...wireKeys].map(([tool, keys]) => [tool, ...keys]);
  const origin = [model.api, model.provider, model.id, model.input];
  try {
    const { messages, pdfs } = withFilesReady(conversation.messages, route, own.pdfName);
    const history = encodeHistory(messages, {
      model,
      rules: {
        ...own,
        callId: quirks.shortCallIds ? SHORT_CALL_ID : own.callId,
        replyAfterResults: quirks.replyAfterResults,
        alternateRoles: quirks.alternateRoles,
        callsAlone: quirks.callsAlone,
        staleReplies,
        wireKeys,
        loads,
      },
      encodeRound: (round) => dialect.encodeRound(round, route),
      key: JSON.stringify([origin, quirks, prefix, staleReplies ?? [], renamed, [...loads]]),
      prefix,
    });
    // A PDF costs tokens by the page, whatever its size.
    const byteLength = pdfs.reduce(
      (sum, pdf) => sum - 4 * Math.ceil(pdf.bytes / 3) + pdfTokens(pdf) * BYTES_PER_TOKEN,
      history.byteLength,
    );
    return { ...history, byteLength };
  } catch (error) {
    throw configError(
      `A message is not a plain-JSON AgentMessage. Check its fields: ${messageOf(error)}`,
    );
  }
}

/** The address that each provider's settings last led to. Requests share it, and none changes it. */
const addresses = new WeakMap<object, { readonly key: string; readonly url: URL }>();

function urlOf(route: Route, path: string): URL {
  const key = `${route.model.baseUrl} ${path}`;
  const known = addresses.get(route.config);
  if (known?.key === key) return known.url;
  const url = parseUrl(route, path);
  addresses.set(route.config, { key, url });
  return url;
}

function parseUrl({ model, facts }: Route, path: string): URL {
  if (!isAddress(model.baseUrl)) {
    const places = [facts?.addressVariables, `providers.${model.provider}.baseUrl`].filter(Boolean);
    throw configError(`No valid address for "${model.provider}". Set ${places.join(", or ")}.`);
  }
  // A query in the base, such as Azure's `api-version`, goes after the path.
  const [base = "", query] = model.baseUrl.split("?");
  const tail = query ? `${path.includes("?") ? "&" : "?"}${query}` : "";
  const root = base.replace(/\/+$/, "");
  // Vendors' examples show the whole endpoint, and people paste that.
  return new URL((root.endsWith(path) ? root : root + path) + tail);
}

function headersOf(
  dialect: Dialect,
  wire: WireRequest,
  { route: { config, facts, quirks }, cacheKey }: Ask,
  apiKey: string | undefined,
): Record<string, string> {
  const headers: Record<string, string> = {
    "content-type": "application/json",
    "user-agent": "continuo",
    ...wire.headers,
  };
  if (cacheKey && quirks.cacheKeyHeader && quirks.caching !== "none") {
    headers[quirks.cacheKeyHeader.toLowerCase()] = encodeURIComponent(cacheKey.toWellFormed());
  }
  const keyHeader = (config.keyHeader ?? facts?.keyHeader ?? dialect.keyHeader).toLowerCase();
  if (apiKey) headers[keyHeader] = keyHeader === "authorization" ? `Bearer ${apiKey}` : apiKey;
  for (const [name, value] of Object.entries(config.headers ?? {}))
    headers[name.toLowerCase()] = value;
  return headers;
}

function bodyOf({ fields, listField, lead = [], chunks }: WireRequest, ask: Ask): Uint8Array[] {
  const { [listField]: _, ...extra } = ask.route.quirks.extraBody ?? {};
  // The list is the last field, so cutting off its closing brackets leaves it open for the history.
  const head = wellFormedJson({ ...fields, ...extra, [listField]: lead }).slice(
    0,
    -BODY_END.length,
  );
  return [
    utf8Bytes(lead.length > 0 ? `${head},` : head),
    ...(chunks ?? ask.history.chunks),
    BODY_END,
  ];
}
