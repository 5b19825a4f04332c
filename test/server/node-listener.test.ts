import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { nodeRequestOf, toNodeListener } from "continuo/server";
import { connect } from "continuo/view";
import express, { type RequestHandler } from "express";
import { expect, onTestFinished, test, vi } from "vitest";
import { gate, listen, listenTo, outline, seen, serve } from "./support.js";

const json = { "content-type": "application/json" };

test.each<[string, RequestHandler]>([
  ["no body parser", (_request, _response, next) => next()],
  ["express.json()", express.json()],
  ["express.raw()", express.raw({ type: "*/*" })],
  ["a parser for another type", express.urlencoded()],
])("a turn streams through Express behind %s", async (_name, parser) => {
  const { handler } = serve(["Héllo"], {
    authorize: (request) =>
      (nodeRequestOf(request) as { user?: string } | undefined)?.user === "ada",
  });
  const app = express();
  app.use(parser, (request, _response, next) => {
    Object.assign(request, { user: "ada" });
    next();
  });
  app.use("/api/sessions/:id", toNodeListener(handler));
  const session = connect(`${(await listen(app)).url}/api/sessions/s`);
  await seen(session, ({ ready }) => ready);
  await session.submit("Hï");
  expect(outline(await seen(session, ({ rows }) => rows.length === 2))).toEqual([
    "user: Hï",
    "assistant: Héllo",
  ]);
});

test("an upload that is too large gets its 413, with or without a declared length", async () => {
  const { url } = await listenTo(serve([], { limits: { bodyBytes: 1000 } }).handler);
  const large = new Blob([new Uint8Array(8_000_000)]);
  for (const body of [large, large.stream()]) {
    const response = await fetch(`${url}/s/submit`, {
      method: "POST",
      headers: json,
      body,
      duplex: "half",
    });
    expect(response.status).toBe(413);
  }
});

test("a socket that is not read stops the stream, and one that closes cancels it", async () => {
  const cancelled = gate();
  let pulls = 0;
  const endless = new ReadableStream({
    pull: (out) => out.enqueue(new Uint8Array(65_536).fill(++pulls)),
    cancel: cancelled.open,
  });
  const { server, url } = await listenTo(async () => new Response(endless));
  const arrival = once(server, "request");
  const [response] = (await once(httpRequest(url).end(), "response")) as [IncomingMessage];
  const [, outgoing] = await arrival;
  await vi.waitFor(() => expect(outgoing.writableNeedDrain).toBe(true));
  expect(outgoing.writableLength).toBeLessThan(3 * 65_536);
  response.destroy();
  await cancelled.opened;
});

test("a client that leaves during its upload is no failure of the server", async () => {
  const app = serve([]);
  const [entered, answered] = [gate(), gate()];
  const { url } = await listenTo((request) => {
    entered.open();
    return app.handler(request).finally(answered.open);
  });
  const upload = httpRequest(`${url}/s/submit`, { method: "POST", headers: json }).on(
    "error",
    () => {},
  );
  upload.write('{"text":');
  await entered.opened;
  upload.destroy();
  await answered.opened;
  expect([app.errors, app.opened]).toEqual([[], []]);
});

test("a malformed Host is a 400, and cookies stay apart", async () => {
  const headers: [string, string][] = [
    ["set-cookie", "a=1"],
    ["set-cookie", "b=2"],
  ];
  const { url } = await listenTo(async () => new Response("", { headers }));
  expect((await fetch(url)).headers.getSetCookie()).toEqual(["a=1", "b=2"]);
  const [response] = await once(httpRequest(url, { headers: { host: "a b" } }).end(), "response");
  expect(response.statusCode).toBe(400);
});

test("a host's own route that throws is a 500 and is logged", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const failure = new Error("No database.");
  const { url } = await listenTo(() => Promise.reject(failure));
  expect([(await fetch(url)).status, logged.mock.calls]).toEqual([500, [[failure]]]);
});
