import { messageOf, sleep, untilAborted } from "../../internal/index.js";
import type { Shell } from "../contract.js";

/** How long a stopped command is waited for, in case a host's shell ignores the signal. */
const PATIENCE_MS = 800;

/** The exit code of a command that was stopped, as after Ctrl-C. */
export const STOPPED = 130;

/** Where a command runs and where its text goes. */
export type CommandStream = {
  readonly shell: Shell;
  readonly cwd: string;
  readonly signal: AbortSignal;
  onText(text: string): void;
};

/** Runs a command to its exit code, decoding as it goes. A failure to start is text and code 1. */
export async function streamCommand(
  command: string,
  { shell, cwd, signal, onText }: CommandStream,
): Promise<number> {
  // One each, since a character can straddle two chunks with the other stream's between them.
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  const over = new AbortController();
  const onOutput = (chunk: Uint8Array, stream: "stdout" | "stderr"): void => {
    if (!over.signal.aborted) onText(decoders[stream].decode(chunk, { stream: true }));
  };
  try {
    signal.throwIfAborted();
    const running = shell.run(command, { cwd, signal, onOutput });
    const { exitCode } = await untilAborted(running, signal).catch(async (error: unknown) => {
      if (signal.aborted) await Promise.race([running, sleep(PATIENCE_MS, over.signal)]);
      throw error;
    });
    return exitCode;
  } catch (error) {
    if (signal.aborted) return STOPPED;
    onText(`The command could not be started: ${messageOf(error)}`);
    return 1;
  } finally {
    over.abort();
    onText(decoders.stdout.decode() + decoders.stderr.decode());
  }
}
