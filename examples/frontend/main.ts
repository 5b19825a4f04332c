/** A whole frontend on `subscribe()`: it prints a session as it happens. The model is scripted. */
import { createConductor, defineTool, type SessionSignal } from "continuo";
import { scriptedModel } from "continuo/testing";
import { z } from "zod";

function render(signal: SessionSignal): string {
  switch (signal.kind) {
    case "prompt":
      return `> ${signal.text}\n`;
    case "text":
      // What is printed cannot be taken back, so say that the reply starts over.
      return signal.restart ? " [cut off, retrying]\n" : signal.delta;
    case "tool_start":
      return `\n  ${signal.name} … `;
    case "tool_end":
      return signal.ok ? "done" : "failed";
    case "turn_end":
      return "\n";
    case "fault":
      return `\n! ${signal.fault.message}\n`;
    case "idle":
      return "(idle)\n";
    default:
      return "";
  }
}

const buildStatus = defineTool({
  name: "build_status",
  description: "Get the result of a branch's latest build.",
  parameters: z.object({ branch: z.string() }),
  readOnly: true,
  execute: ({ branch }) => `${branch}: 212 tests passed`,
});

const invokeModel = scriptedModel([
  {
    text: ["Let me ", "look."],
    toolCalls: [{ name: "build_status", arguments: { branch: "main" } }],
  },
  { text: "Yes: all", error: { kind: "transport", message: "The connection was reset." } },
  { text: ["Yes: all ", "212 tests ", "passed."] },
]);

await using session = createConductor(
  { modelId: "test/fake", tools: [buildStatus] },
  { invokeModel },
);
session.subscribe((signal) => process.stdout.write(render(signal)));
await session.submit("Is main green?");
