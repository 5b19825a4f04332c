import type { InvokeModel } from "continuo/runtime";
import { describe, expect, it, vi } from "vitest";
import {
  call,
  calls,
  deferred,
  drained,
  expectPaired,
  reply,
  said,
  setup,
  textOf,
  tool,
  user,
} from "../fixtures.js";

it("runs read-only calls together under the bound, and others alone", async () => {
  let active = 0;
  const seen: string[] = [];
  const counted = (name: string, readOnly: boolean) =>
    tool(
      name,
      async () => {
        seen.push(`${name}${++active}`);
        await drained();
        active--;
        return said(name);
      },
      readOnly,
    );
  const config = { tools: [counted("r", true), counted("w", false)], maxConcurrentTools: 2 };
  await setup([calls("r", "r", "r", "w", "w", "r"), "Done."], config).agent.prompt("Go");
  expect(seen).toEqual(["r1", "r2", "r2", "w1", "w1", "r1"]);
});

it("adds results as they complete", async () => {
  const fastDone = deferred();
  const tools = [
    tool("slow", () => fastDone.promise.then(() => said("slow")), true),
    tool("fast", undefined, true),
  ];
  const { agent, next, results } = setup([calls("slow", "fast"), "Done."], { tools });
  void next("tool_end").then(() => fastDone.resolve());
  await agent.prompt("Go");
  expect(results().map(textOf)).toEqual(["fast", "slow"]);
});

it("runs both calls of a reply that says stop and repeats an id", async () => {
  const replies = [reply([call("x"), call("x")], { stopReason: "stop" }), reply("Done.")];
  const invokeModel: InvokeModel = async function* () {
    yield { type: "done", message: replies.shift() ?? reply("") };
  };
  const execute = vi.fn(() => said("ok"));
  const { agent } = setup([], { tools: [tool("read", execute)] }, { invokeModel });
  await agent.prompt("Go");
  expect(execute.mock.calls).toEqual([
    [{}, expect.anything()],
    [{}, expect.anything()],
  ]);
  expectPaired(agent.state.messages);
});

describe("a call that must not run", () => {
  it.each([
    [
      "names an unknown tool",
      reply([call("a", "wirte")]),
      'Unknown tool "wirte". Available tools: write.',
    ],
    ["is malformed", reply([{ ...call("a", "write"), malformed: "Unexpected }" }]), "Unexpected }"],
    [
      "was cut by the output limit",
      reply([call("a", "write")], { stopReason: "length" }),
      "cut off at the output limit",
    ],
  ])("gets an error result and never reaches the hook if it %s", async (_, last, problem) => {
    const [execute, beforeTool] = [vi.fn(), vi.fn()];
    const config = { tools: [tool("write", execute)], messages: [user("Go"), last] };
    const { agent, results } = setup(["Sorry."], config);
    agent.setHooks({ beforeModel: async () => "proceed", beforeTool });
    await agent.continue();
    expect(results()).toMatchObject([
      { isError: true, content: [{ text: expect.stringContaining(problem) }] },
    ]);
    expect([execute.mock.calls, beforeTool.mock.calls]).toEqual([[], []]);
  });

  it("includes the whole calls of a reply that hit the output limit", async () => {
    const execute = vi.fn();
    const script = [{ ...calls("write", "write"), stopReason: "length" } as const, "Sorry."];
    const { agent, results } = setup(script, { tools: [tool("write", execute)] });
    await agent.prompt("Go");
    expect(results().map(({ isError }) => isError)).toEqual([true, true]);
    expect(execute).not.toHaveBeenCalled();
  });
});

describe("a failing tool", () => {
  const broken = tool("broken", () => Promise.reject(new Error("No such file")));

  it("tells the model, and the loop goes on", async () => {
    const { agent, results } = setup([calls("broken"), "Oh."], { tools: [broken] });
    await agent.prompt("Go");
    expect(results()).toMatchObject([{ isError: true, content: [{ text: "No such file" }] }]);
  });

  it("ends the turn if it is fatal, closing the calls after it", async () => {
    const tools = [tool("fatal", () => ({ ...said("Sandbox gone"), fatal: true })), tool("write")];
    const { agent, results } = setup([calls("fatal", "write")], { tools });
    await expect(agent.prompt("Go")).rejects.toMatchObject({
      code: "tool",
      message: expect.stringContaining("Sandbox gone"),
    });
    expect(results().map(textOf)).toEqual(["Sandbox gone", expect.stringContaining("unknown")]);
  });

  it.each([
    ["one call", () => calls("broken"), 5],
    ["an unknown tool", () => calls("missing"), 5],
    ["one call many times in each reply", () => calls(...Array(6).fill("broken")), 5],
    [
      "two calls in turn",
      (_: unknown, index: number) => calls(index % 2 ? "missing" : "broken"),
      9,
    ],
  ])("ends the turn when the model keeps repeating %s", async (_, script, requests) => {
    const { agent, model } = setup(script, { tools: [broken] });
    await expect(agent.prompt("Go")).rejects.toMatchObject({ code: "tool" });
    expect(model.requests).toHaveLength(requests);
    expectPaired(agent.state.messages);
  });

  it.each([
    [
      "other calls succeed in between",
      (_: unknown, index: number) => calls(index % 2 ? "edit" : "broken"),
    ],
    [
      "its arguments differ",
      (_: unknown, index: number) => ({ toolCalls: [{ name: "broken", arguments: { index } }] }),
    ],
  ])("may be repeated if %s", async (_, script) => {
    const { agent } = setup(script, { tools: [broken, tool("edit")], maxTurns: 30 });
    await expect(agent.prompt("Go")).rejects.toMatchObject({ code: "turn_limit" });
  });
});
