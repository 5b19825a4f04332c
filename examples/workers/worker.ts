import { createConductor, defineTool } from "continuo";
import { scriptedModel } from "continuo/testing";
import { connectCluster } from "continuo/workers";
import { clusterOptions } from "./cluster.js";

const name = process.argv[2];

const publish = defineTool({
  name: "publish",
  description: "Publishes the release. It must not happen twice.",
  parameters: { type: "object" },
  execute() {
    console.log(`tool: the ${name} worker publishes.`);
    return "Published.";
  },
});

const invokeModel = scriptedModel(({ conversation }) => {
  if (conversation.messages.length === 1) return { toolCalls: [{ name: "publish" }] };
  // The first worker never gets to the end of this reply.
  return name === "first"
    ? { text: "The rel", until: new Promise(() => {}) }
    : "The release is out.";
});

const cluster = await connectCluster(clusterOptions);
await cluster.work({
  session: (_sessionId, store) =>
    createConductor({ modelId: "test/fake", tools: [publish] }, { store, invokeModel }),
});
process.once("SIGTERM", () => cluster.close());
