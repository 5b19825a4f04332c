import { unescape as percentDecoded } from "node:querystring";
import { type Finding, findingOf, UNKNOWN } from "./finding.js";
import type { UrlPattern } from "./rule.js";
import { fits } from "./wildcard.js";

function portOf(url: URL): string {
  return url.port || (url.protocol === "https:" ? "443" : "80");
}

function matches(
  { scheme = "*", host, port, path }: UrlPattern,
  url: URL,
  widely: boolean,
): boolean {
  if (!fits(host, url.hostname.replace(/\.+$/, ""))) return false;
  if (port ? !fits(port, portOf(url)) : !widely && url.port !== "") return false;
  if (!widely && !fits(`${scheme}:`, url.protocol)) return false;
  if (path === undefined) return true;

  const spellings = [url.pathname + url.search, ...(widely ? [url.pathname] : [])];
  return spellings.some((spelling) => {
    if (!widely) return fits(path, spelling);
    return fits(percentDecoded(path), percentDecoded(spelling).replace(/^\/+/, "/"));
  });
}

/** Matches a URL part by part, so that a wildcard in the host never reaches into the path. */
export function urlFinding(text: unknown): Finding {
  if (typeof text !== "string" || !URL.canParse(text)) return UNKNOWN;
  const url = new URL(text);
  return findingOf((rule, widely) => rule.url !== undefined && matches(rule.url, url, widely));
}
