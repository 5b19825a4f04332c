import type { SearchBackend } from "./web-search-tool.js";

/** Where a SearXNG instance is. */
export type SearxngSearchOptions = {
  /** Its root, such as `http://localhost:8888`. Its settings must list `json` in `search.formats`. */
  readonly baseUrl: string;
  /** For an instance behind authentication. */
  readonly headers?: Readonly<Record<string, string>>;
};

/** How to reach the Brave Search API. */
export type BraveSearchOptions = {
  readonly apiKey: string;
  /** Default: `https://api.search.brave.com/res/v1`. */
  readonly baseUrl?: string;
};

function endpoint(owner: string, baseUrl: string, path: string): URL {
  if (!/^https?:/i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new TypeError(`${owner} needs a baseUrl that starts with http:// or https://.`);
  }
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/?$/, path);
  return url;
}

/** Searches through a SearXNG instance. */
export function searxngSearch({ baseUrl, headers = {} }: SearxngSearchOptions): SearchBackend {
  const url = endpoint("searxngSearch", baseUrl, "/search");
  return {
    async search(query, { signal }) {
      const { askSearxng } = await import("./search-requests.js");
      return askSearxng(url, headers, query, signal);
    },
  };
}

/** Searches through the Brave Search API. */
export function braveSearch(options: BraveSearchOptions): SearchBackend {
  const { apiKey, baseUrl = "https://api.search.brave.com/res/v1" } = options;
  if (!apiKey) throw new TypeError("braveSearch needs an apiKey.");
  const url = endpoint("braveSearch", baseUrl, "/web/search");
  return {
    async search(query, { limit, signal }) {
      const { askBrave } = await import("./search-requests.js");
      return askBrave(url, apiKey, query, limit, signal);
    },
  };
}
