import { existsSync, readFileSync } from "node:fs";

const manifest: { exports: Record<string, unknown> } = JSON.parse(
  readFileSync("package.json", "utf8"),
);

function sourceOf(name: string): string {
  const facade = `src/facades/${name}.ts`;
  return existsSync(facade) ? facade : `src/${name}/index.ts`;
}

/** The source file of each published barrel, keyed by its name in `dist`. */
export const entryPoints: Record<string, string> = Object.fromEntries(
  Object.keys(manifest.exports)
    .filter((subpath) => !subpath.endsWith(".json"))
    .map((subpath) => subpath.slice("./".length))
    .map((name) => (name ? [name, sourceOf(name)] : ["index", "src/index.ts"])),
);
