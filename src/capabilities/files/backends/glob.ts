import { basename, relative, sep } from "node:path";
import picomatch from "picomatch";
import type { FindQuery } from "../contract.js";

/** A path below a directory, with forward slashes on every platform. */
export function pathBelow(directory: string, path: string): string {
  return relative(directory, path).replaceAll(sep, "/");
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
