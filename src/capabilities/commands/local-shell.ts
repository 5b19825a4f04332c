import type { Shell } from "../contract.js";

/** How {@link localShell} runs commands. */
export type LocalShellOptions = {
  /** A shell that takes `-c`. Default: `bash`, else `sh`; on Windows, Git's `bash.exe`. */
  readonly program?: string;
  /** Variables to set on top of the host's, keys included. `undefined` removes one. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Lets commands see the host's provider keys: all of them, or the variables named. */
  readonly exposeKeys?: boolean | readonly string[];
};

/**
 * Runs commands on this machine, unattended: no input, terminal, pager or editor, and no provider
 * keys in the environment. **It confines nothing**: a command can do whatever the host's user can.
 *
 * @example
 * ```ts
 * const tools = toolBox("coding", { shell: localShell({ env: { CI: "1" } }) });
 * ```
 */
export function localShell(options: LocalShellOptions = {}): Shell {
  return {
    async run(command, shellOptions) {
      const { runLocally } = await import("./run-locally.js");
      return runLocally(command, shellOptions, options);
    },
  };
}
