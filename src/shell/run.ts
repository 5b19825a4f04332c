import { type Flags, type Io, isAttended, UsageError } from "./contract.js";

/** Picks the runner that the flags and the terminal call for, and resolves to its exit code. */
export async function run(prompt: string, flags: Flags, io: Io): Promise<number> {
  if (flags.detail && !flags.json && !flags.wire) {
    throw new UsageError("--detail goes with --json or --wire.");
  }
  if (prompt && (flags.wire || flags.acp)) {
    throw new UsageError("--wire and --acp take prompts as requests, not as arguments.");
  }
  if (flags.wire) return (await import("./wire.js")).runWire(flags, io);
  if (flags.acp) return (await import("./acp/agent.js")).runAcp(flags, io);
  if (flags.repl || (isAttended(io) && !flags.print && !flags.json)) {
    return (await import("./interactive.js")).runInteractive(prompt, flags, io);
  }
  return (await import("./print.js")).runPrint(prompt, flags, io);
}
