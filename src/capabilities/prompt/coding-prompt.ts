import type { Fs } from "../files/index.js";

/** What {@link codingPrompt} reads. */
export type CodingPromptOptions = {
  readonly workspace: string;
  /** Default: `localFs()`. */
  readonly fs?: Fs;
  /**
   * The folders of the workspace that hold skills. Of two skills with one name, the first is kept.
   * Default: `.agents/skills`, `.claude/skills`, `.github/skills` and `skills`.
   */
  readonly skillDirs?: readonly string[];
  /** Told of each file that was cut short or left out, and why. */
  readonly onWarning?: (message: string) => void;
};

/**
 * A system prompt for coding, with the workspace's `AGENTS.md` and a list of its skills. It reads
 * nothing outside the workspace and runs nothing. It holds no date, so providers can cache it.
 *
 * @example
 * ```ts
 * const system = await codingPrompt({ workspace });
 * const session = createConductor({ modelId, workspace, system, tools: toolBox("coding") });
 * ```
 */
export async function codingPrompt(options: CodingPromptOptions): Promise<string> {
  const { composePrompt } = await import("./compose.js");
  return composePrompt(options);
}
