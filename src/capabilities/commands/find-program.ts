import { access, constants } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";

async function firstExecutable(candidates: readonly string[]): Promise<string | undefined> {
  for (const candidate of candidates) {
    try {
      await access(candidate, constants.X_OK);
      return candidate;
    } catch {
      // Not here: try the next place.
    }
  }
  return undefined;
}

/** Looks on the host's `PATH`, skipping relative entries, which a workspace could fill. */
export function findProgram(name: string): Promise<string | undefined> {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return firstExecutable(folders.map((folder) => join(folder, name)));
}

/** The shell to run commands with. Never `cmd` or PowerShell, since rules read commands as bash. */
export async function findShell(): Promise<string> {
  if (process.platform !== "win32") {
    return (await findProgram("bash")) ?? (await firstExecutable(["/bin/bash"])) ?? "/bin/sh";
  }
  // The `bash.exe` on a Windows PATH is usually WSL's, which sees other paths.
  const git = await findProgram("git.exe");
  const roots = [git && join(git, "..", ".."), join(process.env.ProgramFiles ?? "C:\\", "Git")];
  const bash = await firstExecutable(
    roots.flatMap((root) => (root ? [join(root, "bin", "bash.exe")] : [])),
  );
  if (bash) return bash;
  throw new Error("No bash was found. Install Git for Windows, or pass localShell({ program }).");
}
