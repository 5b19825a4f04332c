import { createConductor } from "continuo";
import { type ModelRequest, mockProvider, type Reply } from "continuo/testing";
import { expect, it } from "vitest";
import { calls, reopen, setup, texts, tool } from "../support.js";

const usage = { input: 1, cacheRead: 9000 };
const long = "long ".repeat(2000);

type Given = Parameters<typeof setup>[1] & { pause?: number; reply?: object; answer?: Reply };

/** The last request of three turns, and those that condensing then makes. */
async function summaryRequests({ pause = 0, reply, answer = "Warm.", ...options }: Given = {}) {
  let time = 0;
  const script = ({ conversation }: ModelRequest, index: number) => {
    if (index < 3) return { text: long, usage, ...reply };
    return conversation.tools?.length ? answer : "Cold.";
  };
  const act = tool("act");
  const deps = { now: () => time };
  const { session, model } = setup(script, { system: "Rules.", tools: [act], deps, ...options });
  for (const prompt of ["One", "Two", "Three"]) await session.submit(prompt);
  time += pause;
  await session.condense();
  expect(act.runs).toBe(0);
  const [last, ...asked] = model.requests.slice(2);
  return { last, asked, summary: texts(session.messages())[0] };
}

it("asks for a summary by adding a question to the last request", async () => {
  const { last, asked, summary } = await summaryRequests({ settings: { maxTokens: 9000 } });
  const messages = [
    ...(last?.conversation.messages ?? []),
    expect.objectContaining({ role: "user" }),
  ];
  expect(asked.map(({ conversation }) => conversation)).toEqual([
    { ...last?.conversation, messages },
  ]);
  expect({ ...asked[0], conversation: 0, signal: 0 }).toEqual({
    ...last,
    conversation: 0,
    signal: 0,
  });
  expect(summary).toMatch(/Warm\.$/);
});

it("goes by the lifetime that the cache was given", async () => {
  expect((await summaryRequests({ pause: 600_000, cacheTtl: "1h" })).summary).toMatch(/Warm\.$/);
});

it.each<[string, Given]>([
  ["has expired", { pause: 300_000 }],
  ["was never used", { reply: { usage: { input: 9000 } } }],
  [
    "holds what a hook sent",
    { hooks: { beforeModel: ({ messages }) => ({ messages: messages.slice(-1) }) } },
  ],
])("sends a transcript when the cache %s", async (_, given) => {
  const { asked, summary } = await summaryRequests(given);
  expect(asked.map(({ conversation }) => conversation.messages.length)).toEqual([1]);
  expect(summary).toMatch(/Cold\.$/);
});

it.each<[string, Reply]>([
  ["calls a tool", { text: "On it.", ...calls("act") }],
  ["says nothing", " "],
  ["overflows", { error: { kind: "overflow", message: "Too long." } }],
  ["is not allowed the request", { error: { kind: "invalid_request", message: "No." } }],
])("falls back to the transcript when the model %s", async (_, answer) => {
  expect((await summaryRequests({ answer })).summary).toMatch(/Cold\.$/);
});

type Change = { before?: Given; after?: Given; pause?: number };

/** The last request of three turns, and the first that condensing makes after a resume. */
async function resumedRequests({ before, after, pause = 0 }: Change = {}) {
  const same = { system: "Rules.", tools: [tool("act")] };
  const first = setup(() => ({ text: long, usage }), {
    ...same,
    ...before,
    deps: { now: () => 0 },
  });
  for (const prompt of ["One", "Two", "Three"]) await first.session.submit(prompt);
  await first.session.dispose();
  const later = { ...same, ...after, deps: { now: () => pause } };
  const { session, model } = await reopen(first.store, ["Summary."], later);
  await session.condense();
  return { last: first.model.requests[2]?.conversation, asked: model.requests[0]?.conversation };
}

it("reads the cache that another conductor left", async () => {
  const { last, asked } = await resumedRequests();
  expect({ ...asked, messages: asked?.messages.slice(0, -1) }).toEqual(last);
});

it.each<[string, Change]>([
  ["other tools", { after: { tools: [tool("other")] } }],
  ["another system prompt", { after: { system: "Others." } }],
  ["a new toolChoice", { after: { settings: { toolChoice: "none" } } }],
  ["an earlier toolChoice", { before: { settings: { toolChoice: "none" } } }],
  [
    "an earlier hook",
    { before: { hooks: { beforeModel: ({ messages }) => ({ messages: messages.slice(-1) }) } } },
  ],
  ["an expired cache", { pause: 300_000 }],
])("sends a transcript after a resume with %s", async (_, change) => {
  expect((await resumedRequests(change)).asked?.messages).toHaveLength(1);
});

it("does not write a huge last step to the cache for the sake of its summary", async () => {
  const huge = { toolCalls: [{ name: "act", arguments: { text: long.repeat(8) } }] };
  const reported = { ...usage, output: 20_000 };
  const script = [{ text: "Hi.", usage }, { ...huge, usage: reported }, "Summary.", "Done."];
  const { session, model } = setup(script, { tools: [tool("act")], compactAt: 15_000 });
  for (const prompt of ["One", "Two"]) await session.submit(prompt);
  expect(texts(session.messages())[0]).toMatch(/Summary\.$/);
  expect(model.requests[2]?.conversation.tools).toBeUndefined();
});

it("puts no cache mark on a transcript", async () => {
  await using mock = await mockProvider(() => long.slice(0, 4000), { api: "anthropic-messages" });
  let time = 0;
  const session = createConductor({ ...mock, system: "Rules." }, { now: () => time });
  for (const prompt of ["One", "Two"]) await session.submit(prompt);
  time += 3_600_000;
  await session.condense();
  const marked = mock.requests.map(({ body }) => JSON.stringify(body).includes("cache_control"));
  expect(marked).toEqual([true, true, false]);
});
