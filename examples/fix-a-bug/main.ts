/**
 * A conductor fixes a failing test in a copy of `./project`.
 *
 *   npm start                                          a scripted provider on loopback
 *   npm start -- --model anthropic/claude-sonnet-5     a real model
 *   npm start -- --model ollama/qwen3 --base-url URL   a real model at another address
 */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createConductor, type SessionConductorOptions, toolBox } from "continuo";
import { mockProvider } from "continuo/testing";
import { changesIn, copyProject, testsPass } from "./project.js";
import { script } from "./script.js";
import { narrate, plain, print, printDiff } from "./terminal.js";

type ModelChoice = Pick<SessionConductorOptions, "modelId" | "providers">;

const TASK = "A test in this project fails. Find the cause, fix the code, and run the tests.";
const { root, workspace, sessionsDir } = copyProject();

async function fixTheBug(model: ModelChoice): Promise<boolean> {
  await using session = createConductor({
    ...model,
    system: "You are a careful engineer. Keep your changes small and your replies short.",
    tools: toolBox("coding"),
    workspace,
    sessionsDir,
  });
  narrate(session);
  process.once("SIGINT", () => session.abort());

  print(`\n> ${TASK}\n`, "bold");
  const { fault, usage, head } = await session.submit(TASK);
  if (fault && usage.totalTokens === 0) throw new Error(fault.message);

  const green = testsPass(workspace);
  const input = usage.input + usage.cacheRead + usage.cacheWrite;
  const cost = `${usage.incomplete ? "at least " : ""}$${usage.cost.total.toFixed(4)}`;
  print();
  printDiff(changesIn(workspace) || "No file was changed.");
  print();
  if (fault) print(`Stopped  ${fault.message}`, "red");
  print(`Tests    ${green ? "pass" : "still fail"}`, green ? "green" : "red");
  print(`Usage    ${input} tokens in, ${usage.output} out, ${cost}`);
  print(`Project  ${workspace}`);
  print(`Session  ${join(sessionsDir, `${head.sessionId}.ndjson`)}`);
  return green && !fault;
}

async function withScriptedProvider(): Promise<boolean> {
  print("No model is used: a scripted provider on loopback plays its part.", "yellow");
  print("The HTTP connector, agent loop, tools and session store are the real ones.");
  print("For a real model: npm start -- --model anthropic/claude-sonnet-5");
  await using mock = await mockProvider(script, { api: "anthropic-messages" });
  return await fixTheBug({ modelId: mock.modelId, providers: mock.providers });
}

function withRealModel(modelId: string, baseUrl: string | undefined): Promise<boolean> {
  print(`${modelId} may edit a copy of the sample project, and run commands as you.`, "yellow");
  const [provider = ""] = modelId.split("/");
  return fixTheBug({ modelId, ...(baseUrl && { providers: { [provider]: { baseUrl } } }) });
}

try {
  const options = { model: { type: "string" }, "base-url": { type: "string" } } as const;
  const { model, "base-url": baseUrl } = parseArgs({ options }).values;
  const fixed = await (model === undefined
    ? withScriptedProvider()
    : withRealModel(model, baseUrl));
  process.exitCode = fixed ? 0 : 1;
} catch (error) {
  if (changesIn(workspace) === "") rmSync(root, { recursive: true, force: true });
  console.error(plain(error instanceof Error ? error.message : String(error)));
  process.exitCode = 1;
}
