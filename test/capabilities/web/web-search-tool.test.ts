import { expect, it } from "vitest";
import {
  braveSearch,
  createWebSearchTool,
  type SearchBackend,
  searxngSearch,
} from "../../../src/capabilities/web/index.js";
import { toolSession } from "../commands/support.js";
import { answer } from "./support.js";

const search = (backend: SearchBackend, args: object = { query: "a&b #c" }) =>
  toolSession().call(createWebSearchTool(backend), args);

it("asks SearXNG for JSON, and keeps to the limit", async () => {
  const results = [
    { title: "No address" },
    { title: "One\nline", url: "https://a.test/", content: "First." },
    { title: "Two", url: "https://b.test/", content: null },
    { title: "Three", url: "https://c.test/" },
  ];
  const { url, requests } = await answer(JSON.stringify({ results }));
  const backend = searxngSearch({ baseUrl: `${url}/searx/` });
  const { text } = await search(backend, { query: "a&b #c", limit: 2 });
  expect(text).toBe("1. One line\nhttps://a.test/\nFirst.\n\n2. Two\nhttps://b.test/");
  expect(requests[0]?.url).toBe("/searx/search?q=a%26b+%23c&format=json");
});

it("asks Brave with its key in a header", async () => {
  const results = [{ title: "One", url: "https://a.test/", description: "First." }];
  const { url, requests } = await answer(JSON.stringify({ web: { results } }));
  const { details } = await search(braveSearch({ apiKey: "key", baseUrl: url }));
  expect(details).toEqual({
    results: [{ title: "One", url: "https://a.test/", snippet: "First." }],
  });
  expect(requests[0]?.url).toMatch(/^\/web\/search\?q=a%26b\+%23c&count=8&/);
  expect(requests[0]?.headers["x-subscription-token"]).toBe("key");
});

it("says when nothing was found", async () => {
  const { url } = await answer('{"type":"search"}');
  expect((await search(braveSearch({ apiKey: "key", baseUrl: url }))).text).toMatch(/^Nothing/);
});

it.each([
  [403, "search.formats"],
  [429, "Wait"],
  [200, "did not answer with JSON"],
])("explains a page sent with status %i", async (status, hint) => {
  const result = await search(searxngSearch({ baseUrl: (await answer("<p>", {}, status)).url }));
  expect(result).toMatchObject({ isError: true, text: expect.stringContaining(hint) });
});

it("refuses a backend that cannot work when it is made", () => {
  expect(() => searxngSearch({ baseUrl: "localhost:8888" })).toThrow("baseUrl");
  expect(() => braveSearch({ apiKey: "" })).toThrow("apiKey");
});
