// A scripted model enables a toolkit and has its user connect. Another conductor then carries on.
import { createConductor, type SessionConductor } from "continuo";
import { memoryStore } from "continuo/conductor";
import { createSaasGateway, ScopePlanner } from "continuo/saas";
import { type Reply, scriptedModel } from "continuo/testing";
import { trackerBackend } from "./backend.js";

const backend = trackerBackend();
const saas = createSaasGateway(backend);
const scope = new ScopePlanner().toolkits("tracker").except("*_DELETE_*");
const store = memoryStore();

async function open(replies: Reply[]): Promise<SessionConductor> {
  const session = createConductor(
    { modelId: "demo/scripted" },
    { store, invokeModel: scriptedModel(replies) },
  );
  saas.forUser({ userId: "user-1", scope }).attach(session, {
    onConnect: ({ url }) => console.log(`(the app shows a button for ${url})`),
  });
  await session.resume("chat-1", { create: true });
  session.subscribe(
    (signal) => {
      if (signal.kind === "prompt") console.log(`> ${signal.text}`);
      if (signal.kind !== "message" || signal.message.role !== "toolResult") return;
      const { toolName, content } = signal.message;
      for (const block of content)
        if (block.type === "text") console.log(`${toolName}: ${block.text}`);
    },
    { detail: true },
  );
  return session;
}

const call = (name: string, args: Record<string, unknown>): Reply => ({
  toolCalls: [{ name, arguments: args }],
});
const toolkit = { toolkit: "tracker" };
const file = call("TRACKER_CREATE_ISSUE", { title: "Login is slow" });

await using first = await open([
  call("saas_enable", toolkit),
  file,
  call("saas_connect", toolkit),
  "Please connect.",
]);
await first.submit("File an issue about the slow login.");

backend.signIn("user-1");

await using second = await open([call("saas_status", toolkit), file, "Filed."]);
await second.submit("I have connected it.");
