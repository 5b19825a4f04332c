import { createSaasGateway } from "continuo/saas";
import { describe, expect, it } from "vitest";
import { type Mishap, status } from "./fake-composio.js";
import { call, chat, create, EXECUTE, enable, everything, setUp } from "./set-up.js";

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
    expect(await actAfter([status(500)], list, { trustReadOnlyHints: true })).toMatchObject({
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
    const [aborted, other] = [
      user().toolkits({ signal: controller.signal }),
      user("bob").toolkits(),
    ];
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
