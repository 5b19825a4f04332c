import { dim } from "../text/style.js";
import { hang, wrap } from "../text/wrap.js";
import { diffLine } from "./highlight.js";

/** `text` starts with its sign. The gap between two hunks has no number. */
export type DiffLine = { readonly text: string; readonly number?: number };

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** The lines of a unified diff, each with its number in the new file, or if removed in the old. */
export function readDiff(diff: string): DiffLine[] {
  const source = diff.replace(/\n$/, "").split("\n");
  const firstHunk = source.findIndex((line) => HUNK.test(line));
  if (firstHunk < 0) return diff ? source.map((text) => ({ text })) : [];
  let [before, after] = [0, 0];
  return source.slice(firstHunk).flatMap((text, at): DiffLine[] => {
    const hunk = HUNK.exec(text);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return at > 0 ? [{ text: " ⋮" }] : [];
    }
    if (text.startsWith("\\")) return [];
    const number = text.startsWith("-") ? before : after;
    if (!text.startsWith("+")) before++;
    if (!text.startsWith("-")) after++;
    return [{ text, number }];
  });
}

export function diffLines(lines: readonly DiffLine[], width: number): string[] {
  const last = lines.reduce((most, { number = 0 }) => Math.max(most, number), 0);
  const gutter = last > 0 && width >= 30 ? `${last} `.length : 0;
  return lines.flatMap(({ text, number = "" }) =>
    hang(
      gutter > 0 ? dim(`${number} `.padStart(gutter)) : "",
      wrap(diffLine(text), width - gutter, { words: false }),
    ),
  );
}
