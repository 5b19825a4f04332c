/**
 * A lead and two developers finish three dependent tickets in a copy of `./project`.
 *
 *   npx tsx examples/crew/main.ts                                    a scripted model
 *   npx tsx examples/crew/main.ts --model anthropic/claude-sonnet-5  a real one
 */
import { parseArgs } from "node:util";
import { toolBox } from "continuo";
import { type CrewSignal, createCrew } from "continuo/swarm";
import { scriptedModel } from "continuo/testing";
import { plain } from "../fix-a-bug/terminal.js";
import { git, sampleRepository, testsPass } from "./repository.js";
import { script } from "./script.js";

const GOAL = "Make the test pass. Put the slug and the date's path in modules of their own.";

const print = (text = ""): void => console.log(plain(text));

function narrate(event: CrewSignal): void {
  if (event.kind === "member") {
    const { member, signal } = event;
    if (signal.kind === "tool_start") print(`  ${member} calls ${signal.name}`);
    return;
  }
  const { activity } = event;
  if (activity.kind === "created") print(`New ${activity.ticket.id}: ${activity.ticket.title}`);
  if (activity.kind === "started") print(`Started ${activity.ticketId} (${activity.member})`);
  if (activity.kind === "released") print(`Released ${activity.ticketId}: ${activity.reason}`);
  if (activity.kind === "done") print(`Merged ${activity.ticketId}`);
}

async function runCrew(model: string | undefined): Promise<boolean> {
  const modelId = model ?? "test/scripted";
  const repository = sampleRepository();
  await using crew = createCrew(
    {
      ...repository,
      crewId: "permalinks",
      worktrees: true,
      limits: { maxTokens: 1_000_000 },
      members: [
        { name: "ada", role: "planner", modelId, tools: toolBox("read-only") },
        { name: "bo", role: "developer", modelId, tools: toolBox("coding") },
        { name: "cy", role: "developer", modelId, tools: toolBox("coding") },
      ],
    },
    model ? {} : { invokeModel: scriptedModel(script) },
  );
  crew.subscribe(narrate);
  process.once("SIGINT", crew.abort);

  const { outcome, summary, blockers, branch = "main" } = await crew.run(GOAL);

  const { workspace } = repository;
  const green = testsPass(workspace, branch);
  print(`\n${git(workspace, "log", "--graph", "--format=%s (%an)", branch)}\n`);
  for (const { ticketId, member, reason } of blockers)
    print(`Blocked  ${ticketId ?? member}: ${reason}`);
  if (summary) print(`Lead     ${summary}`);
  print(`Outcome  ${outcome}`);
  print(`Tests    ${green ? "pass" : "fail"} on ${branch}`);
  print(`Project  ${workspace}`);
  return green && outcome === "done";
}

try {
  const { model } = parseArgs({ options: { model: { type: "string" } } }).values;
  print(
    model
      ? `${model} may edit a copy of the sample project, and run commands as you.\n`
      : "No model is used: a script plays its part. The crew, tools and git are the real ones.\n",
  );
  process.exitCode = (await runCrew(model)) ? 0 : 1;
} catch (error) {
  console.error(plain(error instanceof Error ? error.message : String(error)));
  process.exitCode = 1;
}
