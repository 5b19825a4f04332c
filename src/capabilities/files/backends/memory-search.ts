import { basename, dirname, join, sep } from "node:path";
import { pathBelow } from "../../paths.js";
import type { FindQuery, SearchMatch, SearchQuery } from "../contract.js";
import { searchableLines } from "../text/lines.js";
import { globMatcher } from "./glob.js";
import { type IgnoreRule, parseIgnoreRules } from "./ignore-rules.js";

type Files = ReadonlyMap<string, Uint8Array>;

export function find(files: Files, query: FindQuery): string[] {
  const prefix = join(query.path, sep);
  const wanted = globMatcher(query);
  const isIgnored = ignoreCheck(files);
  const isVisible = (path: string, isDirectory: boolean): boolean =>
    path.length <= prefix.length - 1 ||
    path === prefix ||
    (!isIgnored(path, isDirectory) && isVisible(dirname(path), true));
  return [...files.keys()].filter(
    (path) => path.startsWith(prefix) && wanted(path) && isVisible(path, false),
  );
}

export async function* search(files: Files, query: SearchQuery): AsyncGenerator<SearchMatch> {
  const pattern = compile(query);
  for (const path of files.has(query.path) ? [query.path] : find(files, query)) {
    query.signal.throwIfAborted();
    const chunks = [files.get(path) ?? new Uint8Array()];
    let line = 0;
    for await (const lines of searchableLines(() => chunks, query.legacyEncoding)) {
      for (const text of lines) {
        line++;
        if (pattern.test(text)) yield { path, line, text };
      }
    }
  }
}

function compile({ pattern, ignoreCase }: SearchQuery): RegExp {
  const source = pattern.replace(/^\(\?i\)/, "");
  // Unicode mode refuses escapes such as \- that ripgrep takes, so it is on only where needed.
  const unicode = /\\[pP]\{/.test(source) ? "u" : "";
  return new RegExp(source, (ignoreCase || source !== pattern ? "i" : "") + unicode);
}

function ignoreCheck(files: Files): (path: string, isDirectory: boolean) => boolean {
  const parsed = new Map<string, IgnoreRule[]>();
  const rulesOf = (directory: string): IgnoreRule[] => {
    const rules =
      parsed.get(directory) ??
      [".gitignore", ".ignore"].flatMap((name) =>
        parseIgnoreRules(new TextDecoder().decode(files.get(join(directory, name)))),
      );
    parsed.set(directory, rules);
    return rules;
  };

  return (path, isDirectory) => {
    if (basename(path) === ".git") return true;
    // The nearest ignore file with an opinion decides.
    for (let below = path; dirname(below) !== below; below = dirname(below)) {
      const relative = pathBelow(dirname(below), path);
      const rule = rulesOf(dirname(below)).findLast((each) => each.matches(relative, isDirectory));
      if (rule) return rule.ignores;
    }
    return false;
  };
}
