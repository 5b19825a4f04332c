import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Composio } from "@composio/client";
import { onTestFinished } from "vitest";

type Tool = Composio.ToolListResponse["items"][number];
type Account = Composio.ConnectedAccountListResponse["items"][number];
type Seen = { path: string; query: Record<string, string>; body: Record<string, unknown> };

/** Answers one request in the server's place. */
export type Mishap = (response: ServerResponse) => void;

export const status =
  (code: number, headers: Record<string, string> = {}): Mishap =>
  (response) =>
    response
      .writeHead(code, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error: { message: `Trouble ${code}` } }));

export function tool(toolkit: string, slug: string, more: Partial<Tool> = {}): Tool {
  const versioned = { available_versions: [], is_deprecated: false, version: "20260101_00" };
  return {
    ...versioned,
    deprecated: { ...versioned, displayName: slug, toolkit: { logo: "" } },
    slug,
    name: slug,
    description: `Does ${slug.toLowerCase()}.`,
    input_parameters: { type: "object", properties: { title: { type: "string" } } },
    output_parameters: {},
    no_auth: false,
    scope_requirements: null,
    scopes: [],
    tags: [],
    toolkit: { slug: toolkit, name: toolkit, logo: "" },
    ...more,
  };
}

export function account(
  user: string,
  toolkit: string,
  status: Account["status"] = "ACTIVE",
): Account {
  return {
    id: `ca_${user}_${toolkit}_${status}`,
    user_id: user,
    status,
    toolkit: { slug: toolkit },
    auth_config: {
      id: `ac_${toolkit}`,
      auth_scheme: "OAUTH2",
      is_composio_managed: true,
      is_disabled: false,
    },
    state: { authScheme: "OAUTH2", val: { status: "ACTIVE", access_token: "private-token" } },
    data: {},
    is_disabled: false,
    alias: null,
    word_id: null,
    status_reason: null,
    created_at: "",
    updated_at: "",
  };
}

function toolkit(slug: string): Composio.ToolkitListResponse["items"][number] {
  const dates = { created_at: "", updated_at: "" };
  return {
    slug,
    name: slug.toUpperCase(),
    type: "native",
    is_local_toolkit: false,
    deprecated: { toolkitId: slug },
    meta: {
      ...dates,
      categories: [],
      description: "A service.",
      logo: "",
      tools_count: 0,
      triggers_count: 0,
      version: "",
    },
  };
}

function authConfig(slug: string): Composio.AuthConfigListResponse["items"][number] {
  const names = { id: `ac_${slug}`, uuid: slug, name: slug, toolkit: { slug, logo: "" } };
  return {
    ...names,
    status: "ENABLED",
    type: "default",
    no_of_connections: 0,
    tool_access_config: {},
  };
}

/** Two to a page, so that every list is paged. */
function page<T>(all: T[], cursor = "0") {
  const from = Number(cursor);
  return {
    items: all.slice(from, from + 2),
    next_cursor: from + 2 < all.length ? String(from + 2) : null,
    current_page: from / 2 + 1,
    total_items: all.length,
    total_pages: Math.ceil(all.length / 2),
  };
}

const among = (list: string | undefined, value: string) => !list || list.split(",").includes(value);

/** A loopback server whose answers have the types that Composio's client declares. */
export async function fakeComposio() {
  const fake = {
    baseUrl: "",
    tools: [
      tool("github", "GITHUB_CREATE_ISSUE"),
      tool("github", "GITHUB_LIST_ISSUES", { tags: ["readOnlyHint"] }),
      tool("github", "GITHUB_DELETE_REPO"),
      tool("slack", "SLACK_SEND"),
      tool("news", "NEWS_TOP", { no_auth: true }),
    ],
    accounts: [account("ada", "github"), account("bob", "github")],
    result: {
      successful: true,
      data: { number: 7 },
      error: null,
      log_id: "log_1",
    } as Composio.ToolExecuteResponse,
    requests: [] as Seen[],
    /** Each is used once, on the next request whose path starts that way. */
    mishaps: [] as [path: string, Mishap][],
    seen: (path: string) => fake.requests.filter((request) => request.path.startsWith(path)),
  };

  function answer({ path, query, body }: Seen): unknown {
    const { cursor } = query;
    if (path.startsWith("tools/execute/")) return fake.result;
    if (path === "toolkits")
      return page([...new Set(fake.tools.map((it) => it.toolkit.slug))].map(toolkit), cursor);
    if (path === "tools")
      return page(
        fake.tools.filter((it) => it.toolkit.slug === query.toolkit_slug),
        cursor,
      );
    if (path === "auth_configs")
      return page(
        ["github", "slack"].filter((it) => among(query.toolkit_slug, it)).map(authConfig),
      );
    if (path === "connected_accounts") {
      const matches = (it: Account) =>
        among(query.user_ids, it.user_id) &&
        among(query.toolkit_slugs, it.toolkit.slug) &&
        among(query.connected_account_ids, it.id);
      return page(fake.accounts.filter(matches).reverse(), cursor);
    }
    if (path !== "connected_accounts/link") return undefined;
    const started = account(
      String(body.user_id),
      String(body.auth_config_id).slice(3),
      "INITIATED",
    );
    fake.accounts.push(started);
    return {
      connected_account_id: started.id,
      redirect_url: "https://connect.example/lk_1",
      link_token: "lk_1",
      expires_at: "2030-01-01T00:00:00Z",
    } satisfies Composio.LinkCreateResponse;
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "", fake.baseUrl);
    const path = url.pathname.replace("/api/v3.1/", "");
    const seen = {
      path,
      query: Object.fromEntries(url.searchParams),
      body: JSON.parse((await text(request)) || "{}"),
    };
    fake.requests.push(seen);
    if (request.headers["x-api-key"] !== "key") return status(401)(response);
    const at = fake.mishaps.findIndex(([prefix]) => path.startsWith(prefix));
    if (at >= 0) return fake.mishaps.splice(at, 1)[0]?.[1](response);
    const body = answer(seen);
    if (!body) return status(404)(response);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  fake.baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return fake;
}
