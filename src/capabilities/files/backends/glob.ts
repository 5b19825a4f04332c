import { basename, isAbsolute } from "node:path";
import picomatch from "picomatch";
import { pathBelow } from "../../paths.js";
import type { FindQuery } from "../contract.js";

/** A model's glob as a query takes it: an absolute one is made relative to the searched directory. */
export function globBelow(directory: string, glob: string): string {
  return isAbsolute(glob) ? `./${pathBelow(directory, glob)}` : glob;
}

/** Whether an absolute path fits a query's glob. Every backend uses this one, so that they agree. */
export function globMatcher({ path: directory, glob }: FindQuery): (path: string) => boolean {
  if (!glob) return () => true;
  // A directory such as "(shop)" is a name, not a group.
  const escaped = glob.replace(/(?<=^|\/)\(([^()|]*)\)/g, "\\($1\\)");
  const matches = picomatch(escaped.normalize(), { dot: true });
  // Normalised, since macOS may store an accent apart from its letter.
  return (path) =>
    matches((glob.includes("/") ? pathBelow(directory, path) : basename(path)).normalize());
}
