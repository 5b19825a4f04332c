import { headOf } from "../../../internal/index.js";
import { numbered } from "./lines.js";

const MAX_LINES = 20;
const MAX_COLUMNS = 300;

/** The numbered lines of `text` that most resemble `wanted`, if any do. */
export function nearestLines(text: string, wanted: string): string | undefined {
  const wantedLines = wanted.trim().split("\n").slice(0, MAX_LINES);
  const trigrams = new Set(wantedLines.flatMap(trigramsOf));
  const lines = text.replace(/\n$/, "").split("\n");
  const scores = lines.map((line) => {
    const own = new Set(trigramsOf(line));
    const shared = [...own].filter((trigram) => trigrams.has(trigram)).length;
    return shared ** 2 / (own.size || 1);
  });

  let best = { score: 0, last: 0 };
  let score = 0;
  for (const [index, each] of scores.entries()) {
    score += each - (scores[index - wantedLines.length] ?? 0);
    if (score > best.score) best = { score, last: index };
  }
  if (best.score === 0) return undefined;
  const first = Math.max(0, best.last - wantedLines.length);
  const shown = lines.slice(first, best.last + 2).map((line) => headOf(line, MAX_COLUMNS));
  return numbered(shown, first + 1);
}

function trigramsOf(line: string): string[] {
  const text = line.trim().slice(0, MAX_COLUMNS).toLowerCase();
  return Array.from({ length: Math.max(0, text.length - 2) }, (_, at) => text.slice(at, at + 3));
}
