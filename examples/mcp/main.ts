// Serves two tools over MCP, connects to them, and lets a session find and call one.
// The model is scripted, so this needs no key: drop `invokeModel` to use a real one.
import { createConductor, defineTool } from "continuo";
import { rules } from "continuo/capabilities";
import { connectMcp, serveMcp } from "continuo/interop";
import { scriptedModel } from "continuo/testing";
import { z } from "zod";

const order = z.object({ id: z.string() });
const server = await serveMcp({
  http: {},
  tools: [
    defineTool({
      name: "track_order",
      description: "Say where an order is.",
      parameters: order,
      readOnly: true,
      execute: ({ id }) => `Order ${id} left the warehouse today.`,
    }),
    defineTool({
      name: "refund_order",
      description: "Give an order's money back.",
      parameters: order,
      execute: ({ id }) => `Order ${id} was refunded.`,
    }),
  ],
});

const fleet = await connectMcp({ shop: { url: server.url as string } });
for (const { name, state, tools } of fleet.status()) {
  console.log(`${name} is ${state}: ${tools.join(", ")}`);
}

const invokeModel = scriptedModel([
  { toolCalls: [{ name: "mcp_search_tools", arguments: { query: "order" } }] },
  { toolCalls: [{ name: "mcp__shop__track_order", arguments: { id: "A7" } }] },
  { toolCalls: [{ name: "mcp__shop__refund_order", arguments: { id: "A7" } }] },
  "It is on its way. I am not allowed to refund it.",
]);
const policy = rules({ allow: ["mcp__shop__*"], deny: ["mcp__shop__refund_*"] });
const session = createConductor({ modelId: "anthropic/claude-sonnet-5", policy }, { invokeModel });
fleet.attach(session, { onDemand: true });

await session.submit("Where is order A7? Refund it if it is late.");
for (const message of session.messages()) {
  if (message.role === "user") continue;
  const speaker = message.role === "toolResult" ? message.toolName : "assistant";
  for (const block of message.content) {
    if (block.type === "text") console.log(`[${speaker}] ${block.text}`);
  }
}

await session.dispose();
await fleet.close();
await server.close();
