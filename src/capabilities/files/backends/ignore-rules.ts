import picomatch from "picomatch";

/** One line of an ignore file. `path` is relative to that file's directory. */
export type IgnoreRule = {
  readonly ignores: boolean;
  matches(path: string, isDirectory: boolean): boolean;
};

const GIT_SYNTAX = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true };

/** Reads the syntax of `.gitignore`. Of the rules that match a path, the last decides. */
export function parseIgnoreRules(text: string): IgnoreRule[] {
  return text.split(/\r?\n/).flatMap((raw) => {
    const line = raw.replace(/(?<![\\ ]) +$/, "");
    const pattern = line.replace(/^!/, "").replace(/\/$/, "");
    if (line.startsWith("#") || pattern === "" || pattern === "/") return [];

    const anchored = pattern.includes("/") ? pattern.replace(/^\//, "") : `**/${pattern}`;
    // To git, "a/**" is what is inside "a" and not "a" itself, and parentheses are plain text.
    const glob = anchored.replace(/\/\*\*$/, "/**/*").replace(/(?<!\\)[()|]/g, "\\$&");
    const fits = picomatch(glob, GIT_SYNTAX);
    return {
      ignores: !line.startsWith("!"),
      matches: (path, isDirectory) => (isDirectory || !line.endsWith("/")) && fits(path),
    };
  });
}
