import { createHash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { once } from "../../src/internal/index.js";

const CACHE = resolve("node_modules/.cache/continuo-cli");
const KEPT_MS = 60 * 60 * 1000;

function fingerprint(): string {
  const sources = readdirSync("src", { recursive: true }).map((name) => join("src", String(name)));
  const hash = createHash("sha256");
  for (const file of ["package.json", "tsup.config.ts", "tsconfig.json", ...sources.sort()]) {
    hash.update(`${file} ${statSync(file, { throwIfNoEntry: false })?.mtimeMs}\n`);
  }
  return hash.digest("hex").slice(0, 16);
}

async function removeOldBuilds(): Promise<void> {
  for (const dir of readdirSync(CACHE).map((name) => join(CACHE, name))) {
    const builtAt = statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - builtAt > KEPT_MS) await rm(dir, { recursive: true, force: true });
  }
}

async function buildInto(dir: string): Promise<void> {
  const { build } = await import("tsup");
  const { javascript } = await import("../../tsup.config.js");
  const outDir = await mkdtemp(`${dir}-`);
  await build({ ...javascript, outDir, config: false, silent: true });
  await writeFile(join(outDir, "package.json"), '{ "type": "module" }');
  // Another test file may have finished the same build first.
  await rename(outDir, dir).catch(() => rm(outDir, { recursive: true }));
}

/** The path of the `continuo` command, built from the current source. Test files share a build. */
export const builtCli = once(async (): Promise<string> => {
  await mkdir(CACHE, { recursive: true });
  await removeOldBuilds();
  const dir = join(CACHE, fingerprint());
  if (!existsSync(dir)) await buildInto(dir);
  return join(dir, "cli.js");
});
