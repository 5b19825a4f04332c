/** Indentation as a model wrote it, beside what the file has on the same line. */
export type IndentPair = readonly [written: string, actual: string];

/**
 * Learns from matched lines how a model's indentation translates into the file's. Gives `undefined`
 * if their nesting differs, since the match is then other code in a language such as Python.
 */
export function indentTranslator(
  pairs: readonly IndentPair[],
  written: readonly string[],
  fileIndent: string,
): ((indent: string) => string) | undefined {
  const known = new Map(pairs);
  const sorted = [...known].sort(([a], [b]) => width(a) - width(b));
  const agrees = pairs.every(([from, to]) => known.get(from) === to);
  const deepens = sorted.every(
    ([, to], at) => at === 0 || width(to) > width(sorted[at - 1]?.[1] ?? ""),
  );
  if (!agrees || !deepens) return undefined;

  const [from, to] = sorted[0] ?? ["", ""];
  const style = sorted.at(-1)?.[1] || fileIndent;
  const usesTabs = style.startsWith("\t");
  const scale = scaleOf(sorted, written, usesTabs ? "\t" : fileIndent || style);
  return (indent) => {
    const exact = known.get(indent);
    if (exact !== undefined || style === "") return exact ?? indent;
    const columns = Math.max(0, Math.round(width(to) + (width(indent) - width(from)) * scale));
    if (!usesTabs) return " ".repeat(columns);
    return "\t".repeat(Math.floor(columns / TAB)) + " ".repeat(columns % TAB);
  };
}

const TAB = 4;

/** How many columns in the file stand for one of the model's. */
function scaleOf(
  sorted: readonly IndentPair[],
  written: readonly string[],
  fileStep: string,
): number {
  const [first, second] = sorted;
  if (first && second) {
    return (width(second[1]) - width(first[1])) / (width(second[0]) - width(first[0]) || 1);
  }
  if (written.some((indent) => indent.includes("\t")) === fileStep.startsWith("\t")) return 1;
  const widths = [...new Set([0, ...written.map(width)])].sort((a, b) => a - b);
  // A step of one column is the alignment of a comment, not a level.
  const steps = widths
    .map((columns, at) => columns - (widths[at - 1] ?? 0))
    .filter((step) => step > 1);
  return steps.length > 0 ? width(fileStep) / Math.min(...steps) : 1;
}

function width(indent: string): number {
  return indent.replaceAll("\t", " ".repeat(TAB)).length;
}
