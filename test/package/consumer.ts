import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

export const manifest = JSON.parse(readFileSync("package.json", "utf8"));

/** Every barrel, as a consumer names it. */
export const BARRELS = Object.keys(manifest.exports)
  .filter((subpath) => !subpath.endsWith(".json"))
  .map((subpath) => `continuo${subpath.slice(1)}`);

/** Resolves to standard output, and rejects with all that was printed. */
export async function run(cwd: string, command: string[], env = process.env) {
  const [program = "", ...args] = command;
  try {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout;
  } catch (error) {
    throw new Error(`${error}\n${(error as { stdout: string }).stdout}`);
  }
}

export type Consumer = Awaited<ReturnType<typeof install>>;

/** An empty project with the package installed from `spec`, and no optional peer. */
export async function install(dir: string, spec: string) {
  mkdirSync(dir);
  writeFileSync(join(dir, "package.json"), '{ "type": "module" }');
  await run(dir, ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", spec]);
  const env = { PATH: process.env.PATH, HOME: dir, ANTHROPIC_API_KEY: "test-key" };
  return {
    dir,
    write: (file: string, text: string) => writeFileSync(join(dir, file), text),
    run: (...command: string[]) => run(dir, command, env),
  };
}

/** The README's first example, with its provider moved to a mock. */
export function readmeExample(baseUrl: string) {
  const [, code = ""] = /```ts\n(.*?)```/s.exec(readFileSync("README.md", "utf8")) ?? [];
  const providers = `providers: { anthropic: { baseUrl: "${baseUrl}" } },`;
  if (!code.includes("createConductor({")) throw new Error("The README's example has changed.");
  return code.replace("createConductor({", `createConductor({ ${providers}`);
}
