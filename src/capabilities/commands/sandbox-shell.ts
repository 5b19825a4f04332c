import type { Shell } from "../contract.js";

/** What a sandboxed command may reach, beyond the system's programs. */
export type SandboxShellOptions = {
  /** The folder that commands may change. Default: the folder that each one runs in. */
  readonly workspace?: string;
  /** Further paths to show read-only, such as a toolchain. */
  readonly readable?: readonly string[];
  /** Further paths that commands may change, such as a package cache. */
  readonly writable?: readonly string[];
  /** Shares the host's network, its loopback included. Default: no network. */
  readonly network?: boolean;
  /** Variables to set. Of the host's, only `PATH`, the user name and the locale are passed. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** The bubblewrap executable. Default: `bwrap` on the `PATH`. */
  readonly bubblewrap?: string;
};

/**
 * Runs commands under bubblewrap, on Linux: the workspace is writable, the system's programs are
 * read-only, and nothing else of the host is there. Where that cannot be set up, it runs nothing.
 *
 * @example
 * ```ts
 * const tools = toolBox("coding", { shell: sandboxShell({ readable: ["/srv/toolchain"] }) });
 * ```
 */
export function sandboxShell(options: SandboxShellOptions = {}): Shell {
  let bubblewrap: string | undefined;
  return {
    async run(command, shellOptions) {
      const { runConfined, workingBubblewrap } = await import("./bubblewrap.js");
      bubblewrap ??= await workingBubblewrap(options, shellOptions.signal);
      return runConfined(bubblewrap, command, shellOptions, options);
    },
  };
}
