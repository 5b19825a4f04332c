import { isAbsolute, relative, sep } from "node:path";

/** A path with forward slashes on every platform. */
export function slashed(path: string): string {
  return path.replaceAll(sep, "/");
}

/** The way from a directory to a path, with forward slashes. */
export function pathBelow(directory: string, path: string): string {
  return slashed(relative(directory, path));
}

/** Whether a path is a directory or lies below it. Links are not followed. */
export function isWithin(directory: string, path: string): boolean {
  const below = pathBelow(directory, path);
  return !isAbsolute(below) && !`${below}/`.startsWith("../");
}
