import { once } from "../../internal/index.js";
import type { Shell } from "../contract.js";

const loadCapture = once(() => import("./capture-command.js"));

/** Where and for how long {@link runCommand} runs a command. */
export type RunCommandOptions = {
  readonly cwd: string;
  /** Default: `localShell()`. */
  readonly shell?: Shell;
  /** Ends the command. Aborted later, it ends what the command left in the background. */
  readonly signal?: AbortSignal;
  /** Default: two minutes. `Infinity` turns it off. */
  readonly timeoutMs?: number;
  /** How much output to keep, half from each end. Default: 30,000. */
  readonly maxOutputChars?: number;
  /** Gets new output, at a bounded rate. */
  readonly onProgress?: (text: string) => void;
};

/** What a command came to. */
export type CommandResult = {
  /** Standard output and error as they arrived, then a note if the command was stopped. */
  readonly output: string;
  /** The command's own; 1 if it could not start, 124 after the timeout, 130 after an abort. */
  readonly exitCode: number;
};

/**
 * Runs one command in flat memory. It resolves whatever the command does.
 *
 * @example
 * ```ts
 * const { output, exitCode } = await runCommand("npm test", { cwd: "/srv/checkout" });
 * ```
 */
export async function runCommand(
  command: string,
  options: RunCommandOptions,
): Promise<CommandResult> {
  const { captureCommand } = await loadCapture();
  return captureCommand(command, options);
}
