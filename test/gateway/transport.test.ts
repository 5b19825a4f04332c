import { once } from "node:events";
import { createRequire } from "node:module";
import { complete } from "continuo/gateway";
import { mockProvider } from "continuo/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { textOf } from "../../src/gateway/internal.js";
import { nodeTransport } from "../../src/gateway/transport/node-http.js";
import { proxyTo } from "../support/proxy.js";
import { chatDelta, framed, HI, listen, type Options, speaking } from "./wire.js";

const ask = async (baseUrl: string, options: Options = {}) =>
  textOf(await complete("test/model", HI, { ...speaking("openai-chat", baseUrl), ...options }));

// First, since later tests load undici's root and Node's own `fetch`.
it("loads undici only for a proxy, and leaves the global dispatcher to Node", async () => {
  const isLoaded = () =>
    Object.keys(createRequire(import.meta.url).cache).some((path) => /\bundici\b/.test(path));
  await using mock = await mockProvider(["Direct.", "Proxied."]);
  const proxy = await proxyTo(mock.baseUrl);
  await ask(mock.baseUrl);
  expect(isLoaded()).toBe(false);
  await ask(mock.baseUrl, { env: { HTTP_PROXY: proxy.url } });
  expect(isLoaded()).toBe(true);

  const { Agent, getGlobalDispatcher } = await import("undici");
  expect(getGlobalDispatcher()).not.toBeInstanceOf(Agent);
});

it("uses one connection for requests that follow each other", async () => {
  const events = framed("openai-chat", [chatDelta({ content: "Hello." }), "[DONE]"]);
  const { server, url } = await listen((_request, response) => response.end(events));
  let connections = 0;
  server.on("connection", () => connections++);
  for (const _ of [1, 2, 3]) await ask(url);

  expect(connections).toBe(1);
});

describe("proxy variables", () => {
  it("send one instance through its proxy, with its password, and leave another alone", async () => {
    await using mock = await mockProvider(() => "Hello.");
    const proxy = await proxyTo(mock.baseUrl);
    const env = { http_proxy: proxy.url.replace("http://", "me:p%40ss@") };

    expect(await Promise.all([ask(mock.baseUrl, { env }), ask(mock.baseUrl)])).toEqual([
      "Hello.",
      "Hello.",
    ]);
    expect(proxy.asked).toEqual([
      { host: new URL(mock.baseUrl).host, authorization: `Basic ${btoa("me:p@ss")}` },
    ]);
  });

  it("are read from the process, unless env is given or NO_PROXY names the host", async () => {
    await using mock = await mockProvider(() => "Hello.");
    const proxy = await proxyTo(mock.baseUrl);
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
    vi.stubEnv("http_proxy", proxy.url);

    await ask(mock.baseUrl, { env: {} });
    await ask(mock.baseUrl, { env: { HTTP_PROXY: proxy.url, NO_PROXY: "a.invalid, 127.0.0.1" } });
    await ask(mock.baseUrl, { env: { HTTPS_PROXY: proxy.url } });
    expect(proxy.asked).toEqual([]);
    await ask(mock.baseUrl, { env: undefined });
    expect(proxy.asked).toHaveLength(1);
  });

  it("tunnel https through HTTPS_PROXY, and report a refusal without its password", async () => {
    const { server, url } = await listen();
    const asked: unknown[] = [];
    server.on("connect", (request, client) => {
      asked.push(request.url);
      client.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    });
    const env = { HTTPS_PROXY: url.replace("://", "://me:hidden@") };
    const { message } = await ask(url.replace("http", "https"), { env }).catch((error) => error);

    expect(asked).toEqual([new URL(url).host]);
    expect(message).toContain("407");
    expect(message).not.toContain("hidden");
  });

  it("are refused by name if they hold no URL", async () => {
    const { url } = await listen();

    await expect(ask(url, { env: { HTTP_PROXY: "not a url" } })).rejects.toThrow(
      "HTTP_PROXY is not a URL",
    );
  });
});

describe.each<[string, () => Promise<Options>]>([
  ["the default transport", async () => ({})],
  ["the global fetch", async () => ({ fetch })],
  ["undici's fetch", async () => ({ fetch: (await import("undici")).fetch })],
  ["a host's dispatcher", async () => ({ dispatcher: new (await import("undici")).Agent() })],
])("%s", (_, transport) => {
  it("carries a reply, and the headers of a refusal", async () => {
    await using mock = await mockProvider([
      "é ✓",
      { error: { message: "Slow", retryAfterMs: 1500 } },
    ]);
    const options = await transport();

    expect(await ask(mock.baseUrl, options)).toBe("é ✓");
    await expect(ask(mock.baseUrl, options)).rejects.toMatchObject({
      status: 429,
      retryAfterMs: 1500,
    });
  });

  it("follows no redirect, which would hand the key on", async () => {
    await using elsewhere = await mockProvider(["Hello."]);
    const location = `${elsewhere.baseUrl}/chat/completions`;
    const { url } = await listen((_request, response) =>
      response.writeHead(307, { location }).end(),
    );

    await expect(ask(url, await transport())).rejects.toMatchObject({
      status: 307,
      retryable: false,
    });
    expect(elsewhere.requests).toEqual([]);
  });

  it("fails retryably when the connection is dropped", async () => {
    const { url } = await listen((request) => request.socket.destroy());

    await expect(ask(url, await transport())).rejects.toMatchObject({
      kind: "transport",
      retryable: true,
    });
  });

  it("finishes at the last event, though the server keeps the response open", async () => {
    const events = framed("openai-chat", [chatDelta({ content: "Hello." }), "[DONE]"]);
    const { url } = await listen((_request, response) => response.write(events));

    expect(await ask(url, await transport())).toBe("Hello.");
  });
});

describe("the default transport on Node", () => {
  const events = framed("openai-chat", [chatDelta({ content: "Hello." }), "[DONE]"]);

  it("opens a new connection when the server has closed an idle one", async () => {
    const { server, url } = await listen((_request, response) => response.end(events));
    const connected = once(server, "connection");
    await ask(url);
    const [socket] = await connected;
    await once(socket.end(), "close");

    expect(await ask(url)).toBe("Hello.");
  });

  it("sends again when the server closes a connection as it is reused", async () => {
    const used = new Set<unknown>();
    const { url } = await listen(({ socket }, response) => {
      if (used.has(socket)) return void socket.destroy();
      used.add(socket);
      response.end(events);
    });

    expect([await ask(url), await ask(url)]).toEqual(["Hello.", "Hello."]);
  });

  it("keeps the text that arrived in one packet with broken framing", async () => {
    const event = framed("openai-chat", [chatDelta({ content: "So far." })]);
    const head = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
    const { url } = await listen(({ socket }) =>
      socket.write(`${head}${event.length.toString(16)}\r\n${event}\r\nno size\r\n`),
    );

    await expect(ask(url)).rejects.toMatchObject({
      kind: "transport",
      partial: { content: [{ text: "So far." }] },
    });
  });

  it("asks for the address's host, path and query", async () => {
    const asked: unknown[] = [];
    const { url } = await listen((request, response) => {
      asked.push(request.headers.host, request.url);
      response.end(events);
    });
    await ask(`${url}/my models?api-version=1`);

    expect(asked).toEqual([new URL(url).host, "/my%20models/chat/completions?api-version=1"]);
  });

  it("closes the connection of a request that is aborted", async () => {
    const controller = new AbortController();
    const { server, url } = await listen(() => controller.abort());
    const closed = once(server, "connection").then(([socket]) => once(socket, "close"));

    await expect(ask(url, { signal: controller.signal })).rejects.toMatchObject({
      kind: "aborted",
    });
    await closed;
  });

  it("sends no header that would break out of its line", () => {
    const request = { url: new URL("http://127.0.0.1"), headers: { a: "1\r\nb: 2" }, body: [] };
    const receiver = { start() {}, data() {}, end() {}, fail() {} };

    expect(() => nodeTransport(request, receiver)).toThrow('header content ["a"]');
  });
});
