import { expect, it } from "vitest";
import { connect, fakeServer } from "../interop/support.js";
import { call, chat, enable, setUp } from "./set-up.js";

it("shares a session with an MCP fleet, as each adds tools and leaves", async () => {
  const { user } = await setUp();
  const fleet = await connect({ s: { url: (await fakeServer()).url } });
  const { session, detach, run, offered } = chat(user(), [
    call("mcp_search_tools", { query: "act" }),
    enable("github", "GITHUB_CREATE_ISSUE"),
  ]);
  fleet.attach(session, { onDemand: true });
  await run();
  expect(offered()).toEqual(["GITHUB_CREATE_ISSUE", "mcp_search_tools", "mcp__s__act"]);
  detach();
  expect(session.tools().map(({ name }) => name)).toEqual(["mcp_search_tools", "mcp__s__act"]);
});

it("refuses a second user until the first is detached", async () => {
  const { user } = await setUp();
  const { session, detach } = chat(user("ada"), []);
  expect(() => user("bob").attach(session)).toThrow("already has a SaaS user");
  detach();
  user("bob").attach(session);
  expect(session.tools()).toHaveLength(4);
});
