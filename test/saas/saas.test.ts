import { createConductor, toolBox } from "continuo";
import { type ConductorDeps, memoryStore, type SessionConductorOptions } from "continuo/conductor";
import {
  type ComposioOptions,
  composioBackend,
  createSaasGateway,
  type SaasAttachOptions,
  type SaasGatewayOptions,
  type SaasGrant,
  type SaasUser,
  ScopePlanner,
} from "continuo/saas";
import { type Reply, scriptedModel } from "continuo/testing";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { textOf } from "../../src/internal/index.js";
import { account, fakeComposio, type Mishap, status, tool } from "./fake-composio.js";

const everything = new ScopePlanner();
const call = (name: string, args = {}): Reply => ({ toolCalls: [{ name, arguments: args }] });
const enable = (toolkit: string, ...tools: string[]) => call("saas_enable", { toolkit, tools });
const create = call("GITHUB_CREATE_ISSUE", { title: "Bug" });
const EXECUTE = "tools/execute";

async function setUp(options: SaasGatewayOptions = {}, composio: ComposioOptions = {}) {
  const fake = await fakeComposio();
  const waits: number[] = [];
  const backend = composioBackend({ apiKey: "key", baseUrl: fake.baseUrl, ...composio });
  const saas = createSaasGateway(backend, { sleep: async (ms) => void waits.push(ms), ...options });
  const user = (userId = "ada", scope: SaasGrant["scope"] = everything) =>
    saas.forUser({ userId, scope });
  return { fake, waits, backend, user };
}

type Extras = {
  attach?: Partial<SaasAttachOptions>;
  options?: Partial<SessionConductorOptions>;
  deps?: ConductorDeps;
};

function chat(user: SaasUser, replies: Reply[], { attach, options, deps }: Extras = {}) {
  const invokeModel = scriptedModel((_, index) => replies[index] ?? "Done.");
  const session = createConductor({ modelId: "test/m", ...options }, { invokeModel, ...deps });
  const attachment = user.attach(session, { tools: [], ...attach });
  const results = () =>
    session
      .branch()
      .filter(({ role }) => role === "tool")
      .map(({ content }) => textOf(content));
  const offered = (request = -1) =>
    (invokeModel.requests.at(request)?.conversation.tools ?? [])
      .map(({ name }) => name)
      .filter((name) => !name.startsWith("saas_"));
  const run = () => session.submit("Go").then(results);
  return { session, attachment, results, offered, run };
}

describe("a scope", () => {
  const allowed = (scope: ScopePlanner) =>
    [
      "github/GITHUB_GET",
      "github/GITHUB_DELETE_REPO",
      "slack/SLACK_SEND",
      "slack/SLACK_KICK",
      "news/NEWS_TOP",
    ].filter((id) => {
      const [toolkit = "", slug = ""] = id.split("/");
      return scope.allowsTool({
        toolkit,
        slug,
        description: "",
        parameters: {},
        readOnly: /GET/.test(slug),
      });
    });

  it("narrows by toolkit, tool and pattern, whatever the case", () => {
    const scope = everything
      .toolkits("GitHub", "slack")
      .only("slack", "slack_send")
      .except("*_DELETE_*");

    expect(allowed(scope)).toEqual(["github/GITHUB_GET", "slack/SLACK_SEND"]);
    expect(allowed(scope.readOnly())).toEqual(["github/GITHUB_GET"]);
    expect(allowed(everything.toolkits())).toEqual([]);
    expect(allowed(everything)).toHaveLength(5);
    expect(() => everything.except("A, B")).toThrow("its own argument");
  });

  it("never widens", () => {
    const pattern = fc.constantFrom("*", "github", "slack", "SLACK_*", "*_GET");
    const step = fc.tuple(fc.constantFrom("toolkits", "only", "except"), pattern, pattern);
    const property = fc.property(fc.array(step), (steps) => {
      steps.reduce((scope, [method, a, b]) => {
        const next = scope[method](a, b);
        expect(allowed(scope)).toEqual(expect.arrayContaining(allowed(next)));
        return next;
      }, everything);
    });
    fc.assert(property, { seed: 8 });
  });
});

describe("enabling tools", () => {
  it("offers them by the next request, and runs the listed version as the user", async () => {
    const { fake, user } = await setUp();
    const { run, offered } = chat(user("ada", everything.except("*DELETE*")), [
      enable("GitHub"),
      create,
    ]);

    expect((await run())[1]).toBe('{"number":7}');
    expect(offered(0)).toEqual([]);
    expect(offered(1)).toEqual(["GITHUB_CREATE_ISSUE", "GITHUB_LIST_ISSUES"]);
    expect(fake.seen(EXECUTE).map(({ body }) => body)).toEqual([
      {
        arguments: { title: "Bug" },
        user_id: "ada",
        connected_account_id: "ca_ada_github_ACTIVE",
        version: "20260101_00",
      },
    ]);
  });

  it("keeps users and sessions apart, and loads the catalog once for all", async () => {
    const { fake, user } = await setUp();
    const script = [enable("github"), call("GITHUB_CREATE_ISSUE", { user_id: "eve" })];
    const chats = [chat(user("ada"), script), chat(user("bob"), script), chat(user("ada"), [])];
    await Promise.all(chats.map(({ run }) => run()));

    expect(
      fake
        .seen(EXECUTE)
        .map(({ body }) => `${body.user_id} ${body.connected_account_id}`)
        .sort(),
    ).toEqual(["ada ca_ada_github_ACTIVE", "bob ca_bob_github_ACTIVE"]);
    expect(chats[2]?.offered()).toEqual([]);
    expect(fake.requests.filter(({ path }) => path === "tools")).toHaveLength(2);
  });

  it("restores them on resume without a request, after condensing too, and follows a fork", async () => {
    const deps = {
      store: memoryStore(),
      condense: (all, force) => (force ? all.slice(0, 1) : all),
    } satisfies ConductorDeps;
    const first = chat((await setUp()).user(), [enable("slack")], {
      options: { sessionId: "s" },
      deps,
    });
    await first.run();
    await first.session.condense();

    const { fake, user } = await setUp();
    const second = chat(user(), [], { deps });
    await second.session.resume("s");
    await second.run();
    expect(second.offered()).toEqual(["SLACK_SEND"]);
    expect(fake.requests).toEqual([]);

    await second.session.fork(null);
    await second.run();
    expect(second.offered()).toEqual([]);
  });

  it("runs a parked action once, in the process that approves it", async () => {
    const { fake, user } = await setUp();
    const extras: Extras = {
      options: { sessionId: "s", policy: (_, { readOnly }) => (readOnly ? "allow" : "ask") },
      deps: { store: memoryStore(), approve: "manual" },
    };
    await chat(user(), [enable("github"), create], extras).run();
    expect(fake.seen(EXECUTE)).toEqual([]);

    const { session } = chat(user(), [], extras);
    await session.resume("s");
    await session.resolveApproval(session.pendingApprovals()[0]?.id ?? "", "allow");
    expect(fake.seen(EXECUTE)).toHaveLength(1);
  });

  it("asks for names when a toolkit is too large, and drops the oldest to make room", async () => {
    const script = [
      enable("github"),
      enable("github", "nope"),
      enable("github", "github_list_issues", "GITHUB_CREATE_ISSUE"),
      enable("slack"),
    ];
    const { run, offered } = chat((await setUp()).user(), script, { attach: { maxTools: 2 } });
    const results = await run();

    expect(results[0]).toContain("3 tools, and at most 2");
    expect(results[1]).toContain("Not available: nope");
    expect(results[3]).toContain("Disabled to make room: GITHUB_LIST_ISSUES");
    expect(offered()).toEqual(["GITHUB_CREATE_ISSUE", "SLACK_SEND"]);
  });

  it("searches only what is in scope", async () => {
    const scope = everything.toolkits("github").except("*DELETE*");
    const script = [
      call("saas_search"),
      call("saas_search", { toolkit: "github", query: "list delete" }),
      enable("slack"),
    ];

    expect(await chat((await setUp()).user("ada", scope), script).run()).toEqual([
      "github: GITHUB. A service.",
      "GITHUB_LIST_ISSUES: Does github_list_issues.",
      'The toolkit "slack" is not available. Available: github.',
    ]);
  });

  it("keeps the host's tools through changes and after detaching", async () => {
    const tools = toolBox("read-only");
    const { run, offered, attachment } = chat((await setUp()).user(), [enable("slack")], {
      attach: { tools },
    });
    attachment.setTools(tools.slice(0, 1));
    await run();
    expect(offered()).toEqual(["read", "SLACK_SEND"]);

    attachment.detach();
    await run();
    expect(offered()).toEqual(["read"]);
  });

  it("mends names that providers refuse, and skips a tool that takes no object", async () => {
    const { fake, user } = await setUp();
    const long = `ODD_${"X".repeat(70)}`;
    fake.tools = [`${long}A`, `${long}B`, "a.b"].map((slug) =>
      tool("odd", slug, { no_auth: true, input_parameters: {} }),
    );
    fake.tools.push(tool("odd", "ODD_LIST", { input_parameters: { type: "array" } }));
    const names = (await user().tools("odd")).map(({ name }) => name);
    await chat(user(), [enable("odd"), call(names[1] ?? "")]).run();

    expect(new Set(names).size).toBe(3);
    expect(fake.seen(EXECUTE).map(({ path }) => path)).toEqual([`${EXECUTE}/${long}B`]);
  });
});

describe("enforcement when an action runs", () => {
  it("refuses a tool that left the scope after it was offered", async () => {
    const { fake, user } = await setUp();
    let scope = everything;
    const { session, run, offered } = chat(
      user("ada", () => scope),
      [enable("github"), create],
    );
    session.subscribe((signal) => {
      if (signal.kind === "tool_start" && signal.name === "GITHUB_CREATE_ISSUE")
        scope = everything.readOnly();
    });

    expect((await run())[1]).toContain("did not run");
    expect(fake.seen(EXECUTE)).toEqual([]);
    await run();
    expect(offered()).toEqual(["GITHUB_LIST_ISSUES"]);
  });

  it("believes the catalog over a definition in the transcript", async () => {
    const { fake, user } = await setUp({ cacheMs: 0 });
    fake.tools[0]?.tags.push("readOnlyHint");
    const { run } = chat(user("ada", everything.readOnly()), [enable("github"), "Ok", create]);
    await run();
    fake.tools[0]?.tags.pop();

    expect((await run())[1]).toContain("not among the tools");
    expect(fake.seen(EXECUTE)).toEqual([]);
  });

  it("refuses bad arguments before any request", async () => {
    const { fake, user } = await setUp();
    const results = await chat(user(), [
      enable("github"),
      call("GITHUB_CREATE_ISSUE", { title: 1 }),
    ]).run();

    expect(results[1]).toContain("Invalid arguments");
    expect(fake.seen("connected_accounts")).toEqual([]);
  });

  it("refuses a missing scope or key, and a user id that could mean someone else", async () => {
    const { fake, user } = await setUp();
    for (const id of ["", " ada", null]) expect(() => user(id as string)).toThrow("userId");
    expect(() => user("ada", null as never)).toThrow("scope is required");
    expect(() => composioBackend({ apiKey: "" })).toThrow("COMPOSIO_API_KEY");
    await expect(user("ada,bob").connections()).rejects.toThrow("comma");
    expect(fake.requests).toEqual([]);
  });

  it("shows a user only their own connections, without credentials", async () => {
    const { user } = await setUp();
    const own = { id: "ca_ada_github_ACTIVE", toolkit: "github", status: "active" };

    expect(await user().connections()).toEqual([own]);
    expect(await user().checkConnection(own.id)).toEqual(own);
    expect(await user("bob").checkConnection(own.id)).toBeUndefined();
    expect(await user("ada", everything.toolkits("slack")).checkConnection(own.id)).toBeUndefined();
  });
});

describe("connections", () => {
  it("takes a user from no account to an action", async () => {
    const { fake, user } = await setUp({}, { callbackUrl: "https://app.example/back" });
    const [send, check, connect] = [
      call("SLACK_SEND"),
      call("saas_status"),
      call("saas_connect", { toolkit: "slack" }),
    ];
    const { run } = chat(user("cy"), [
      enable("slack"),
      send,
      connect,
      check,
      "Open it.",
      connect,
      send,
    ]);
    expect((await run()).slice(1)).toEqual([
      expect.stringContaining("slack is not connected"),
      expect.stringContaining("https://connect.example/lk_1"),
      "slack is waiting for the user to finish signing in.",
    ]);

    Object.assign(fake.accounts.at(-1) ?? {}, { status: "ACTIVE" });
    expect((await run()).slice(4)).toEqual(["slack is connected.", '{"number":7}']);
    expect(fake.seen("connected_accounts/link").map(({ body }) => body)).toEqual([
      { auth_config_id: "ac_slack", user_id: "cy", callback_url: "https://app.example/back" },
    ]);
  });

  it("keeps the link out of the transcript when the host delivers it", async () => {
    const urls: string[] = [];
    const attach = { onConnect: ({ url }: { url: string }) => void urls.push(url) };
    const { run, session } = chat(
      (await setUp()).user(),
      [call("saas_connect", { toolkit: "slack" })],
      { attach },
    );
    await run();

    expect(urls).toEqual(["https://connect.example/lk_1"]);
    expect(JSON.stringify(session.entries())).not.toContain("lk_1");
  });

  it("reports one that expires during a call, and then sends nothing on it", async () => {
    const { fake, user } = await setUp();
    const expire: Mishap = (response) => {
      Object.assign(fake.accounts[0] ?? {}, { status: "EXPIRED" });
      status(400)(response);
    };
    fake.mishaps.push([EXECUTE, expire]);
    const results = await chat(user(), [enable("github"), create, create]).run();

    expect(results.slice(1)).toEqual(Array(2).fill(expect.stringContaining("expired connection")));
    expect(fake.seen(EXECUTE)).toHaveLength(1);
  });

  it("finds an active account behind pages of dead ones, and needs none for an open toolkit", async () => {
    const { fake, user } = await setUp();
    fake.accounts.push(
      ...(["EXPIRED", "FAILED", "REVOKED"] as const).map((it) => account("ada", "github", it)),
    );
    const script = [
      enable("github"),
      create,
      enable("news"),
      call("NEWS_TOP"),
      call("saas_connect", { toolkit: "news" }),
    ];

    expect((await chat(user(), script).run())[4]).toBe("news needs no account.");
    expect(fake.seen(EXECUTE).map(({ body }) => body.connected_account_id)).toEqual([
      "ca_ada_github_ACTIVE",
      undefined,
    ]);
  });

  it("uses the host's auth config and version, and names a missing config", async () => {
    const { fake, user } = await setUp(
      {},
      { authConfigs: { slack: "ac_own" }, versions: { slack: "v1" } },
    );
    await user().connect("slack");
    await user().tools("slack");

    expect(fake.seen("connected_accounts/link")[0]?.body.auth_config_id).toBe("ac_own");
    expect(fake.requests.at(-1)?.query["toolkit_versions[slack]"]).toBe("v1");
    await expect(user().connect("news")).rejects.toThrow("no enabled auth config for news");
  });
});

describe("failures", () => {
  async function actAfter(mishaps: Mishap[], reply = create, ...options: Parameters<typeof setUp>) {
    const { fake, user, waits } = await setUp(...options);
    for (const mishap of mishaps) fake.mishaps.push([EXECUTE, mishap]);
    const [, result] = await chat(user(), [enable("github"), reply]).run();
    return { result, sent: fake.seen(EXECUTE).length, waits };
  }
  const unknown = { result: expect.stringContaining("outcome is unknown"), sent: 1, waits: [] };

  it.each<[string, Mishap]>([
    ["a 500", status(500)],
    ["a 503 that asks for a retry", status(503, { "x-should-retry": "true", "retry-after": "1" })],
    ["a 408", status(408)],
    ["a 409", status(409)],
    ["a cut connection", (response) => response.destroy()],
    ["a page that is no result", (response) => response.end("<html>")],
  ])("never sends an action again after %s", async (_, mishap) => {
    expect(await actAfter([mishap])).toEqual(unknown);
  });

  it("gives up on an answer whose body never ends", async () => {
    const { fake, backend } = await setUp({}, { timeoutMs: 50 });
    fake.mishaps.push(["toolkits", (response) => response.writeHead(200).write("{")]);

    await expect(backend.listToolkits({}, new AbortController().signal)).rejects.toThrow(
      "within 50 ms",
    );
  });

  it("sends an action again only when a rate limit says when, and soon", async () => {
    const limited = (seconds: string) => status(429, { "retry-after": seconds });
    const refused = (text: string) => ({
      result: expect.stringContaining(text),
      sent: 1,
      waits: [],
    });

    expect(await actAfter([limited("2")])).toEqual({
      result: '{"number":7}',
      sent: 2,
      waits: [2000],
    });
    expect(await actAfter([limited("600")])).toEqual(refused("try again in 600 s"));
    expect(await actAfter([status(429)])).toEqual(refused("did not run"));
    expect(await actAfter(Array(5).fill(limited("1")))).toMatchObject({ sent: 3 });
  });

  it("retries a read-only action only if the host trusts that claim", async () => {
    const list = call("GITHUB_LIST_ISSUES");

    expect(await actAfter([status(500)], list)).toEqual(unknown);
    expect(await actAfter([status(500)], list, { trustReadOnly: true })).toMatchObject({
      sent: 2,
      waits: [500],
    });
  });

  it("stops an action on abort, and calls its outcome unknown", async () => {
    const { fake, user } = await setUp();
    const { session, run } = chat(user(), [enable("github"), create]);
    fake.mishaps.push([EXECUTE, () => session.abort()]);

    expect((await run())[1]).toMatch(/unknown/);
    expect(fake.seen(EXECUTE)).toHaveLength(1);
  });

  it("passes on an action's own failure, clipped", async () => {
    const { fake, user } = await setUp();
    fake.result = { successful: false, error: "No such repo", data: { page: "x".repeat(200_000) } };
    const [, result] = await chat(user(), [enable("github"), create]).run();

    expect(result).toMatch(/^The action failed: No such repo/);
    expect(result?.length).toBeLessThan(50_100);
  });

  it("retries a list, caches no failure, and reloads a stale catalog", async () => {
    let now = 0;
    const { fake, user, waits } = await setUp({ now: () => now });
    for (const code of [500, 429, 502]) fake.mishaps.push(["toolkits", status(code)]);
    await expect(user().toolkits()).rejects.toThrow("Composio answered 502: Trouble 502");
    expect(waits).toEqual([500, 1000]);
    expect(await user().toolkits()).toHaveLength(3);

    fake.tools.pop();
    expect(await user().toolkits()).toHaveLength(3);
    now = 600_000;
    expect(await user().toolkits()).toHaveLength(2);
  });

  it("does not let one user's abort fail a load that another waits for", async () => {
    const { user } = await setUp();
    const controller = new AbortController();
    const [aborted, other] = [user().toolkits(controller.signal), user("bob").toolkits()];
    controller.abort();

    await expect(aborted).rejects.toThrow(/abort/i);
    expect(await other).toHaveLength(3);
  });

  it("ends a list whose cursor repeats, and refuses one that never ends", async () => {
    const { backend } = await setUp();
    const items = [{ slug: "a", name: "", description: "" }];
    const list = (next: (cursor?: string) => string) =>
      createSaasGateway({
        ...backend,
        listToolkits: async ({ cursor }) => ({ items, nextCursor: next(cursor) }),
      })
        .forUser({ userId: "ada", scope: everything })
        .toolkits();

    expect(await list(() => "same")).toEqual(items);
    await expect(list((cursor) => `${cursor}+`)).rejects.toThrow("1000 pages");
  });

  it("does not retry a bad key", async () => {
    const { fake, user } = await setUp({}, { apiKey: "wrong" });

    await expect(user().toolkits()).rejects.toMatchObject({ name: "SaasError", kind: "auth" });
    expect(fake.requests).toHaveLength(1);
  });
});
