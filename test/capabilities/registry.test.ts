import { defineTool, type ToolRegistry, toolRegistry } from "continuo/capabilities";
import type { AgentTool } from "continuo/runtime";
import { expect, it } from "vitest";
import { z } from "zod";

const tool = (name: string) => defineTool({ name, description: "", parameters: {}, execute() {} });
const names = (registry: ToolRegistry) => registry.list().map(({ name }) => name);

it("looks tools up, and is not changed through its input or its list", () => {
  const tools = [tool("a"), tool("b")];
  const registry = toolRegistry(tools);
  tools.pop();
  registry.list().pop();
  expect(names(registry)).toEqual(["a", "b"]);
  expect(registry.get("a")).toBe(tools[0]);
  expect(registry.get("constructor")).toBeUndefined();
});

it("picks, omits and replaces in place", () => {
  const registry = toolRegistry([tool("a"), tool("b"), tool("c")]);
  const replacement = tool("a");
  expect(names(registry.pick("c", "a"))).toEqual(["a", "c"]);
  expect(names(registry.omit("b"))).toEqual(["a", "c"]);
  expect(names(registry.with([tool("d"), replacement]))).toEqual(["a", "b", "c", "d"]);
  expect(registry.with([replacement]).get("a")).toBe(replacement);
  expect(() => registry.omit("B")).toThrow('No tool is named "B". The tools are: a, b, c.');
});

it.each([
  [{ a: tool("a") }, /must be an array/],
  [[undefined], /Expected a tool but got undefined/],
  [[[tool("a")]], /Spread it/],
  [[{ ...tool("a"), name: "x".repeat(65) }], /not a legal tool name/],
  [[{ ...tool("a"), parameters: z.object({}) }], /use defineTool/],
  [[tool("a"), tool("a")], /Two tools are named "a"/],
])("refuses a list that a provider would not accept (%#)", (tools, message) => {
  expect(() => toolRegistry(tools as AgentTool[])).toThrow(TypeError);
  expect(() => toolRegistry(tools as AgentTool[])).toThrow(message);
});
