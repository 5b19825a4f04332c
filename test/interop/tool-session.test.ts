import { resolve } from "node:path";
import { createGrepTool, memoryFs, rules } from "continuo/capabilities";
import { expect, it } from "vitest";
import { ToolSession } from "../../src/interop/server/tool-session.js";

it("keeps a file that may not be read out of a served search", async () => {
  const grep = createGrepTool({ fs: memoryFs({ "app/.env": "x=1", "app/a": "x=2" }) });
  const policy = rules({ deny: ["read(.env)"] });
  const session = new ToolSession({ tools: [grep], workspace: resolve("app"), policy });
  const caller = { signal: new AbortController().signal, progress() {} };

  const { content } = await session.run(grep, { pattern: "x=" }, caller);
  expect(content).toEqual([{ type: "text", text: "a:1:x=2" }]);
});
