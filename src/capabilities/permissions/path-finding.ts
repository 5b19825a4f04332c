import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import picomatch from "picomatch";
import { isWithin, pathBelow, slashed } from "../paths.js";
import { type Finding, findingOf } from "./finding.js";

/** A pattern also covers everything below what it names. */
function covers(glob: string, path: string, widely: boolean): boolean {
  // Parentheses are common in folder names, and "|" would act as it does in a regular expression.
  const literal = glob.replace(/[()|]/g, "\\$&");
  const options = { dot: true, windows: false, flags: widely ? "si" : "s" };
  return picomatch([literal, `${literal}/**`], options)(path);
}

function matches(pattern: string, root: string, path: string, widely: boolean): boolean {
  const glob = pattern.replace(/^~(?=\/|$)/, () => slashed(homedir())).replace(/(?<=.)\/$/, "");
  if (isAbsolute(glob)) return covers(glob === "/" ? "/**" : glob, slashed(path), widely);

  const inside = pathBelow(root, path);
  const isOutside = !isWithin(root, path);
  if (glob === "." || glob === "**") return !isOutside;
  if (widely && (!glob.includes("/") || glob.startsWith("**/"))) {
    return covers(`**/${glob}`, isOutside ? slashed(path) : inside, widely);
  }
  return (!isOutside || glob.startsWith("../")) && covers(glob, inside, widely);
}

type PathUse = {
  readonly workspace: string;
  /** Where the tool's relative paths start, if it says: its `cwd`, or else the workspace. */
  readonly home: string | undefined;
  readonly written: string;
  readonly target: string | undefined;
};

/**
 * Allow rules see only where a path really leads, from the tool's home. Deny and ask rules also see
 * it from the workspace, and as it was written, so a link hides a file under neither of its names.
 */
export async function pathFinding({ workspace, home, written, target }: PathUse): Promise<Finding> {
  const realWorkspace = await realpath(workspace).catch(() => resolve(workspace));
  const root = resolve(realWorkspace, home ?? ".");
  const real = resolve(root, target ?? written);
  const roots = [...new Set([root, realWorkspace, resolve(workspace)])];
  const paths = [...new Set([real, resolve(root, written)])];
  return findingOf(({ pattern = "" }, widely) =>
    widely
      ? roots.some((from) => paths.some((path) => matches(pattern, from, path, true)))
      : matches(pattern, root, real, false),
  );
}
