import type { ToolCall } from "../gateway/index.js";
import type { AgentTool } from "../runtime/index.js";

/** Whether a call may run, may not, or needs a person's approval. */
export type Verdict = "allow" | "deny" | "ask";

/** Where a call would act. */
export type PolicyContext = {
  readonly workspace: string;
  /** The tool's resolved path, command or URL, if it has one. */
  readonly target?: string;
};

/** Decides on each call before it runs. A conductor always passes `context`. */
export type Policy = (
  call: ToolCall,
  tool: AgentTool,
  context?: PolicyContext,
) => Verdict | Promise<Verdict>;

/** How to run one command. */
export type ShellOptions = {
  readonly cwd: string;
  /** Ends the command and everything that it started. */
  readonly signal: AbortSignal;
  /** Gets standard output and standard error as they arrive. */
  onOutput(chunk: Uint8Array, stream: "stdout" | "stderr"): void;
};

/** The port through which tools run commands. */
export interface Shell {
  /** Resolves when the command ends, however it does. Rejects only if it cannot be started. */
  run(command: string, options: ShellOptions): Promise<{ readonly exitCode: number }>;
}
