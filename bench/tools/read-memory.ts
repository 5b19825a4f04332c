// How much memory the read tool adds on a 1 GB file. Run: npx tsx bench/tools/read-memory.ts
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createReadTool } from "../../src/capabilities/index.js";

const FILE_BYTES = 1e9;
const BLOCK_BYTES = 1e6;
const LINE_BYTES = 100;
const BUDGET_MB = 100;
const LINE = `${"const café = 1; ".padEnd(LINE_BYTES - 2, "/")}\n`;

const FILES = [
  {
    fill: LINE,
    cases: {
      "first ten lines": { limit: 10 },
      "last ten lines": { offset: FILE_BYTES / LINE_BYTES - 9 },
    },
  },
  { fill: "x", cases: { "one 1 GB line": {} } },
];

/** Runs in a process of its own, since peak memory never goes down. */
async function measure(name: string, workspace: string, args: object): Promise<void> {
  const context = {
    callId: "call",
    sessionId: "bench",
    idempotencyKey: "call",
    workspace,
    signal: new AbortController().signal,
    progress(): void {},
    onDispose(): void {},
  };
  const before = process.memoryUsage.rss();
  const started = performance.now();
  const outcome = await createReadTool().execute({ path: "big.txt", ...args }, context);
  if (outcome.isError) throw new Error(JSON.stringify(outcome.content));

  const seconds = (performance.now() - started) / 1000;
  const added = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
  console.log(`${name}: +${added.toFixed(0)} MB, ${seconds.toFixed(1)} s`);
  if (added >= BUDGET_MB) process.exitCode = 1;
}

function measureAll(): void {
  const script = [...process.execArgv, fileURLToPath(import.meta.url)];
  for (const { fill, cases } of FILES) {
    const workspace = mkdtempSync(join(tmpdir(), "continuo-bench-"));
    try {
      const block = Buffer.alloc(BLOCK_BYTES, fill);
      for (let size = 0; size < FILE_BYTES; size += BLOCK_BYTES) {
        appendFileSync(join(workspace, "big.txt"), block);
      }
      for (const [name, args] of Object.entries(cases)) {
        execFileSync(process.execPath, [...script, name, workspace, JSON.stringify(args)], {
          stdio: "inherit",
        });
      }
    } finally {
      rmSync(workspace, { recursive: true });
    }
  }
}

const [name, workspace, args] = process.argv.slice(2);
if (name && workspace && args) await measure(name, workspace, JSON.parse(args));
else measureAll();
