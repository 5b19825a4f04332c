// Works through a session's prompts, and is killed at any moment. Every run starts the same way.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createConductor, defineTool } from "continuo";

const [dir = "", baseUrl, prompts] = process.argv.slice(2);
const witness = (file: string, line: string) => appendFileSync(join(dir, file), `${line}\n`);

const act = defineTool({
  name: "act",
  description: "Has a side effect.",
  parameters: { type: "object", properties: { effect: { type: "string" } } },
  async execute(args) {
    witness("effects", (args as { effect: string }).effect);
    await setTimeout(2);
    return "x".repeat(20_000);
  },
});

const session = createConductor({
  modelId: "mock/model",
  providers: { mock: { api: "openai-chat", baseUrl } },
  tools: [act],
  sessionsDir: dir,
  compactAt: 40_000,
});
session.subscribe((signal) => {
  if (signal.kind === "persisted") witness("persisted", signal.entryId);
  if (signal.kind === "fault") witness("faults", signal.fault.message);
});

await session.resume("victim", { create: true });
if (session.isInterrupted()) witness("interruptions", "once");
await session.continueTurn();
for (let index = 0; index < Number(prompts); index++) {
  await session.submit(`Prompt ${index}`, { requestId: `request-${index}` });
}
await session.dispose();
