// How much memory the bash tool adds while a command prints 1 GB.
// Run with: npx tsx bench/tools/bash-memory.ts
import { createBashTool } from "../../src/capabilities/commands/index.js";
import type { ToolContext } from "../../src/runtime/index.js";

const BYTES = 1_000_000_000;
const LIMIT_MB = 100;

const bash = createBashTool();
const context: ToolContext = {
  callId: "bench",
  sessionId: "bench",
  idempotencyKey: "bench",
  workspace: process.cwd(),
  signal: new AbortController().signal,
  progress: () => {},
  onDispose: () => {},
};

// The first call loads the tool's code, which is not what is measured.
await bash.execute({ command: "true" }, context);
const before = process.memoryUsage.rss();
const started = performance.now();
const command = `yes 'a line with 日本語 and 😀 in it' | head -c ${BYTES}`;
const { content, isError } = await bash.execute({ command, timeoutMs: 600_000 }, context);
const seconds = (performance.now() - started) / 1000;
const addedMb = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;

const omitted = /\d+ characters omitted/.exec(JSON.stringify(content))?.[0];
console.log(`${BYTES} bytes in ${seconds.toFixed(1)} s, ${omitted}`);
console.log(`Peak resident memory added: ${addedMb.toFixed(0)} MB (limit ${LIMIT_MB} MB)`);
if (isError || !omitted || addedMb >= LIMIT_MB) process.exitCode = 1;
