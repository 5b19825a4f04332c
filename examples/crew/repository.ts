import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const AUTHOR = ["-c", "user.name=Example", "-c", "user.email=example@example.invalid"];

export function git(cwd: string, ...args: string[]): string {
  return execFileSync("git", [...AUTHOR, ...args], { cwd, encoding: "utf8" }).trimEnd();
}

/** Makes a repository of the sample project in a new temporary folder, with room for sessions. */
export function sampleRepository(): { workspace: string; sessionsDir: string } {
  const root = mkdtempSync(join(tmpdir(), "continuo-crew-"));
  const workspace = join(root, "project");
  cpSync(fileURLToPath(new URL("project", import.meta.url)), workspace, { recursive: true });
  git(workspace, "init", "--quiet", "--initial-branch=main");
  git(workspace, "add", "--all");
  git(workspace, "commit", "--quiet", "--no-gpg-sign", "--message=Add a failing test");
  return { workspace, sessionsDir: join(root, "sessions") };
}

/** Runs the tests ourselves, on a clone of the branch, rather than take the crew's word. */
export function testsPass(workspace: string, branch: string): boolean {
  const cwd = `${workspace}-merged`;
  git(workspace, "clone", "--quiet", `--branch=${branch}`, ".", cwd);
  const options = { cwd, stdio: "ignore", timeout: 60_000 } as const;
  return spawnSync(process.execPath, ["--test", "permalink.test.js"], options).status === 0;
}
