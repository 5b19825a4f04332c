/** Finishes ticket `a`, and is killed in the middle of a command of ticket `b`. */
import { defineTool } from "continuo";
import { createCrew } from "continuo/swarm";
import { call, crewModel, NEVER, roster, write } from "./support.js";

const [workspace, sessionsDir] = process.argv.slice(2);
const die = defineTool({
  name: "deploy",
  description: "Deploys.",
  parameters: {},
  execute: () => process.kill(process.pid, "SIGKILL") && NEVER,
});
const members = roster("ada", "bo").map((member) => ({
  ...member,
  tools: [...(member.tools ?? []), die],
}));
const { invokeModel } = crewModel(({ ticket, step }) =>
  ticket
    ? [write(`${ticket}.txt`, ticket), ticket === "a" ? "Wrote a." : call("deploy")][step]
    : undefined,
);
// One at a time, so that no git command is under way when the process dies.
const limits = { maxConcurrent: 1 };
const crew = createCrew(
  { crewId: "c", members, workspace, sessionsDir, worktrees: true, limits },
  { invokeModel },
);
await crew.addTickets([
  { id: "a", title: "First" },
  { id: "b", title: "Second", dependsOn: ["a"] },
]);
await crew.run();
