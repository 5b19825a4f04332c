import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { type Finding, findingOf } from "./finding.js";

function slashed(path: string): string {
  return path.split(sep).join("/");
}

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

  const inside = slashed(relative(root, path));
  const isOutside = isAbsolute(inside) || `${inside}/`.startsWith("../");
  if (glob === "." || glob === "**") return !isOutside;
  if (widely && (!glob.includes("/") || glob.startsWith("**/"))) {
    return covers(`**/${glob}`, isOutside ? slashed(path) : inside, widely);
  }
  return (!isOutside || glob.startsWith("../")) && covers(glob, inside, widely);
}

/**
 * Allow rules see only where a path really leads. Deny and ask rules also see it as it was written,
 * so a link hides a file under neither of its names.
 */
export async function pathFinding(
  workspace: string,
  written: string,
  target: string | undefined,
): Promise<Finding> {
  const root = await realpath(workspace).catch(() => resolve(workspace));
  const real = resolve(root, target ?? written);
  const roots = [root, resolve(workspace)];
  return findingOf(({ pattern = "" }, widely) => {
    if (matches(pattern, root, real, widely)) return true;
    return widely && roots.some((each) => matches(pattern, each, resolve(each, written), widely));
  });
}
