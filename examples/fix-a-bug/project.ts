import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";

const ORIGINAL = fileURLToPath(new URL("project", import.meta.url));

/** Copies the sample project into a new temporary folder, with room for sessions beside it. */
export function copyProject(): { root: string; workspace: string; sessionsDir: string } {
  const root = mkdtempSync(join(tmpdir(), "continuo-fix-a-bug-"));
  const workspace = join(root, "project");
  cpSync(ORIGINAL, workspace, { recursive: true });
  return { root, workspace, sessionsDir: join(root, "sessions") };
}

/** Runs the tests ourselves, rather than take the model's word. */
export function testsPass(workspace: string): boolean {
  const options = { cwd: workspace, stdio: "ignore", timeout: 60_000 } as const;
  return spawnSync(process.execPath, ["--test", "median.test.js"], options).status === 0;
}

function contentOf(file: string): string {
  return existsSync(file) && statSync(file).isFile() ? readFileSync(file, "utf8") : "";
}

/** What has changed since the copy, as a unified diff. */
export function changesIn(workspace: string): string {
  const names = [ORIGINAL, workspace].flatMap((dir) =>
    readdirSync(dir, { recursive: true, encoding: "utf8" }),
  );
  const patches = [...new Set(names)].sort().map((name) => {
    const before = contentOf(join(ORIGINAL, name));
    const after = contentOf(join(workspace, name));
    if (before === after) return "";
    const options = { headerOptions: FILE_HEADERS_ONLY };
    return createTwoFilesPatch(
      `a/${name}`,
      `b/${name}`,
      before,
      after,
      undefined,
      undefined,
      options,
    );
  });
  return patches.join("");
}
