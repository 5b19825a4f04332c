// The smallest useful install of each contestant, in an empty folder: packages and megabytes.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CONTESTANTS } from "./harness/contestants.mjs";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--ignore-scripts", "--silent"], { cwd, encoding: "utf8" });

function weigh(specsFor) {
  const dir = mkdtempSync(join(tmpdir(), "continuo-size-"));
  writeFileSync(join(dir, "package.json"), "{}");
  npm(dir, "install", "--no-audit", ...specsFor(dir));
  const modules = join(dir, "node_modules");
  const files = readdirSync(modules, { recursive: true, withFileTypes: true }).filter((it) =>
    it.isFile(),
  );
  const bytes = files.reduce(
    (sum, file) => sum + statSync(join(file.parentPath, file.name)).size,
    0,
  );
  const packages = Object.keys(readJson(modules, ".package-lock.json").packages).length;
  rmSync(dir, { recursive: true });
  return { packages, mb: +(bytes / 1e6).toFixed(1) };
}

function packContinuo(dir) {
  const printed = npm(join(import.meta.dirname, ".."), "pack", "--pack-destination", dir);
  return [`./${printed.trim().split("\n").pop()}`];
}

const pins = readJson(import.meta.dirname, "package.json").dependencies;
const table = { continuo: weigh(packContinuo) };
for (const [name, { packages }] of Object.entries(CONTESTANTS)) {
  if (packages) table[name] = weigh(() => packages.map((it) => `${it}@${pins[it]}`));
}
console.table(table);
