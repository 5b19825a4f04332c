/**
 * Drafts an agent from one sentence, saves it as Markdown, loads it and runs it.
 *
 *   npx tsx examples/build-an-agent/main.ts
 *
 * Scripts play the model's part. For a real one, change `modelId` and drop each `invokeModel`.
 */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createConductor } from "continuo";
import { Forge, loadBlueprint, saveBlueprint, toConductorOptions } from "continuo/smithy";
import { drafter, worker } from "./scripts.js";

const modelId = "test/scripted";
const workspace = mkdtempSync(join(tmpdir(), "continuo-"));
console.log("No model is used: scripts play its part.\n");

try {
  const forge = new Forge({ modelId, invokeModel: drafter });
  const { blueprint, attempts } = await forge.draft("Keeps the changelog, and nothing else");
  const file = join(workspace, `${blueprint.name}.md`);
  await saveBlueprint(file, blueprint);
  console.log(`Valid after ${attempts} attempts:\n\n${readFileSync(file, "utf8")}`);

  const options = toConductorOptions(await loadBlueprint(file), { modelId });
  await using session = createConductor({ ...options, workspace }, { invokeModel: worker });
  const { fault } = await session.submit("We added dark mode.");
  if (fault) throw new Error(fault.message);
  for (const message of session.messages()) {
    if (message.role !== "toolResult" || message.content[0]?.type !== "text") continue;
    console.log(`${message.isError ? "✗" : "✓"} ${message.toolName}: ${message.content[0].text}`);
  }
} finally {
  rmSync(workspace, { recursive: true, force: true });
}
