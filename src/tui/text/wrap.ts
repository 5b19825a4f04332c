import { displayWidth, graphemeRuler, graphemes, STYLE_SEQUENCE } from "./measure.js";
import { stylesAfter } from "./style.js";

const RESET = "\x1b[0m";

/** One grapheme, with the styles in force on it. */
export type Cell = { readonly text: string; readonly width: number; readonly styles: string };

export function expandTabs(text: string): string {
  return text.replaceAll("\t", "    ");
}

function* cellsOf(line: string): Generator<Cell> {
  const measure = graphemeRuler();
  let active: readonly string[] = [];
  for (const [index, piece] of line.split(STYLE_SEQUENCE).entries()) {
    if (index % 2 === 1) {
      active = stylesAfter(active, piece);
      continue;
    }
    const styles = active.join("");
    for (const text of graphemes(piece)) yield { text, width: measure(text), styles };
  }
}

export function joinCells(cells: readonly Cell[]): string {
  let [line, current] = ["", ""];
  for (const { text, styles } of cells) {
    if (styles !== current) line += (current && RESET) + styles;
    line += text;
    current = styles;
  }
  return line + (current && RESET);
}

export function widthOf(cells: readonly Cell[]): number {
  return cells.reduce((sum, { width }) => sum + width, 0);
}

/** Breaks cells into rows and loses none. Between words, one blank may hang past the edge. */
export function* rowsOf<C extends Cell>(
  cells: Iterable<C>,
  width: number,
  betweenWords: boolean,
): Generator<C[]> {
  let [row, used, breakAt]: [C[], number, number] = [[], 0, 0];
  for (const cell of cells) {
    const isBlank = betweenWords && cell.text === " ";
    // A wide character belongs to a script that may break anywhere.
    if (betweenWords && cell.width === 2) breakAt = row.length;
    while (used + cell.width > width + Number(isBlank) && row.length > 0) {
      yield row.splice(0, breakAt || row.length);
      [used, breakAt] = [widthOf(row), 0];
    }
    row.push(cell.width > width ? { ...cell, text: "…", width: 1 } : cell);
    used += Math.min(cell.width, width);
    if (isBlank) breakAt = row.length;
  }
  yield row;
}

function wrapLine(line: string, width: number, betweenWords: boolean): string[] {
  if (line.length < 8 * width && displayWidth(line) <= width) return [line];
  return Array.from(rowsOf(cellsOf(line), width, betweenWords), (row) =>
    joinCells(betweenWords && row.at(-1)?.text === " " ? row.slice(0, -1) : row),
  );
}

/**
 * Breaks text into rows of at most `width` columns, between words unless `words` is false. It
 * never splits a grapheme, and gives a tab four columns.
 */
export function wrap(
  text: string,
  width: number,
  { words = true }: { readonly words?: boolean } = {},
): string[] {
  const lines = expandTabs(text).split("\n");
  return lines.flatMap((line) => wrapLine(line, Math.max(1, width), words));
}

/** Cuts a line to `width` columns, ending in an ellipsis if anything is lost. */
export function truncate(line: string, width: number): string {
  const flat = expandTabs(line);
  if (flat.length < 8 * width && displayWidth(flat) <= width) return flat;
  const kept: Cell[] = [];
  let used = 0;
  for (const cell of cellsOf(flat)) {
    used += cell.width;
    if (used > width) break;
    kept.push(cell);
  }
  if (used <= width || width < 1) return joinCells(kept);
  while (widthOf(kept) >= width) kept.pop();
  return `${joinCells(kept)}…`;
}

/** Puts `first` before the first row, and `rest` (as many blanks, by default) before the others. */
export function hang(first: string, rows: readonly string[], rest?: string): string[] {
  const others = rest ?? " ".repeat(displayWidth(first));
  return rows.map((row, at) => (at === 0 ? first + row : row ? others + row : others.trimEnd()));
}

export function pad(line: string, width: number): string {
  return line + " ".repeat(Math.max(0, width - displayWidth(line)));
}
