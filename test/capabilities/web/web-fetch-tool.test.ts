import { once } from "node:events";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import {
  createWebFetchTool,
  type WebFetchToolOptions,
} from "../../../src/capabilities/web/index.js";
import { pageText } from "../../../src/capabilities/web/page-text.js";
import { toolSession } from "../commands/support.js";
import { answer, serve } from "./support.js";

const HTML = { "content-type": "text/html" };
const latin1 = (text: string) => Buffer.from(text, "latin1");

function fetchFrom(url: string, options: WebFetchToolOptions = {}, offset?: number) {
  const tool = createWebFetchTool({ allowPrivate: ["127.0.0.1"], ...options });
  return toolSession().call(tool, offset ? { url, offset } : { url });
}

describe("content", () => {
  it("becomes Markdown with tables, code and whole links, without scripts or inline images", async () => {
    const { url } = await answer(
      `<style>p{color:red}</style><script>track()</script><h1>Caf&eacute;</h1>
       <p><a href="../api">API</a><img src="data:image/png;base64,AAAA"></p>
       <table><tr><th>a<th>b<tr><td>1<td>2</table><pre><code>if (a &lt; b)\n  go()</code></pre>`,
      HTML,
    );
    const { text, details } = await fetchFrom(`${url}/docs/guide/`);
    expect(text.trim().split("\n\n")).toEqual([
      "# Café",
      `[API](${url}/docs/api)`,
      "| a | b |\n| --- | --- |\n| 1 | 2 |",
      "```\nif (a < b)\n  go()\n```",
    ]);
    expect(details).toEqual({ url: `${url}/docs/guide/`, status: 200 });
  });

  it.each([
    ["a header's charset", latin1("\x93\xfa\x96\x7b"), "text/plain; charset=Shift_JIS", "日本"],
    [
      "a meta charset",
      latin1('<meta charset="shift_jis"><p>\x93\xfa\x96\x7b'),
      "text/html",
      "日本",
    ],
    ["Latin-1 as browsers do", latin1("\x93\xe9\x94"), "text/plain; charset=iso-8859-1", "“é”"],
    ["a byte order mark", Buffer.from("\ufeff日本", "utf16le"), "text/html; charset=utf-8", "日本"],
    ["UTF-8 under an unknown label", "<p>é", "text/html; charset=utf8mb4", "é"],
    ["UTF-8 under a meta tag that cannot be true", '<meta charset="utf-16"><p>é', "text/html", "é"],
    ["JSON as it is", '{"a":"<b>"}', "application/problem+json", '{"a":"<b>"}'],
    ["unlabelled HTML", "<!DOCTYPE html><h2>Hi</h2>", "", "## Hi"],
  ])("honours %s", async (_, body, type, expected) => {
    const { url } = await answer(body, { "content-type": type });
    expect((await fetchFrom(url)).text.trim()).toBe(expected);
  });

  it("is read in parts that join up", async () => {
    const { url } = await answer(brotliCompressSync("abc😀de"), { "content-encoding": "br" });
    const options = { maxOutputChars: 4 };
    expect((await fetchFrom(url, options)).text).toBe(
      "abc\n[There is more. Call again with offset 3.]",
    );
    expect((await fetchFrom(url, options, 3)).text).toBe("😀de");
    expect((await fetchFrom(url, options, 9)).text).toBe("[The text ends at offset 7.]");
  });

  it("is found behind megabytes of inline CSS", async () => {
    const { url } = await answer(`<style>${"a>b{c:d}".repeat(250_000)}</style><p>Hello`, HTML);
    expect((await fetchFrom(url)).text.trim()).toBe("Hello");
  });

  it.each([
    ["%PDF", { "content-type": "application/pdf" }, 200, "application/pdf"],
    ["<p>No such page", HTML, 404, "HTTP 404.\nNo such page"],
    ["not gzip", { "content-encoding": "gzip" }, 200, "Could not fetch"],

    ["", { location: "file:///notes.txt" }, 302, "starts with http://"],
  ])("that cannot be used is explained (%#)", async (body, headers, status, message) => {
    const result = await fetchFrom((await answer(body, headers, status)).url);
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  });

  it("that is cut short is an error, not a page", async () => {
    const { url } = await serve((_, response) => {
      response.writeHead(200, { "content-length": 100 }).write("half", () => response.destroy());
    });
    expect((await fetchFrom(url)).text).toContain("closed before the response was whole");
  });
});

describe("limits", () => {
  it("end a page that never does", async () => {
    const { url } = await serve((_, response) => response.write("drip"));
    expect((await fetchFrom(url, { timeoutMs: 100 })).text).toContain("within 100 ms");
  });

  it("hang up on abort", async () => {
    const stop = new AbortController();
    let closed: Promise<unknown> | undefined;
    const { url } = await serve((_, response) => {
      closed = once(response, "close");
      response.write("drip", () => stop.abort());
    });
    const tool = createWebFetchTool({ allowPrivate: true });
    expect((await toolSession().call(tool, { url }, { signal: stop.signal })).text).toContain(
      "aborted",
    );
    await closed;
  });

  it("stop a conversion that is under way", async () => {
    const stop = new AbortController();
    const page = {
      url: "http://a.test",
      contentType: "text/html",
      bytes: latin1("<p>x".repeat(1e5)),
    };
    const converting = pageText(page, Infinity, stop.signal);
    setImmediate(() => stop.abort());
    await expect(converting).rejects.toThrow("aborted");
  });

  it("count bytes after decompression", async () => {
    const { url } = await answer(gzipSync("é".repeat(5_000_000)), { "content-encoding": "gzip" });
    const { text } = await fetchFrom(url, { maxBytes: 5 });
    expect(text).toBe("éé\n[Only the first 5 bytes were read.]");
  });

  it("end a loop of redirects", async () => {
    const { url, requests } = await answer("", { location: "/again" }, 302);
    expect((await fetchFrom(url)).text).toContain("redirected more than 10 times");
    expect(requests).toHaveLength(11);
  });
});

describe("addresses", () => {
  it.each(["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])(
    "refuse %s by default, before any request",
    async (host) => {
      const { port, requests } = await answer("private");
      const result = await toolSession().call(createWebFetchTool(), {
        url: `http://${host}:${port}`,
      });
      expect(result).toMatchObject({
        isError: true,
        text: expect.stringContaining("not a public"),
      });
      expect(requests).toEqual([]);
    },
  );

  it("are checked again on a redirect", async () => {
    const inner = await answer("private");
    const outer = await answer("", { location: inner.url }, 307);
    const options = { allowPrivate: ["localhost"], followRedirect: () => true };
    const { text } = await fetchFrom(`http://localhost:${outer.port}`, options);
    expect(text).toContain("127.0.0.1 is not a public address");
    expect([outer.requests.length, inner.requests.length]).toEqual([1, 0]);
  });

  it("on another host go back to the model, so that the policy sees them", async () => {
    const other = await answer("there");
    const { url } = await answer("", { location: `${other.url}/new` }, 301);
    expect((await fetchFrom(url)).text).toContain(`redirects to ${other.url}/new`);
    expect(other.requests).toEqual([]);
    expect((await fetchFrom(url, { followRedirect: () => true })).text).toBe("there");
  });
});
