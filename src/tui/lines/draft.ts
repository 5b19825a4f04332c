import { showControls } from "../../internal/index.js";
import { type Draft, lineStart } from "../input/draft.js";
import { graphemeRuler, graphemes } from "../text/measure.js";
import { type Cell, expandTabs, joinCells, rowsOf, widthOf } from "../text/wrap.js";

/** A place among some rows, counted from 0. */
export type Caret = { readonly row: number; readonly column: number };

/** `offset` is in the draft. Each line ends in a blank cell, where the cursor can stand. */
type PlacedCell = Cell & { readonly offset: number };

function* cellsOf(line: string, start: number): Generator<PlacedCell> {
  const measure = graphemeRuler();
  let offset = start;
  for (const grapheme of graphemes(line)) {
    const shown = expandTabs(showControls(grapheme));
    for (const text of shown === grapheme ? [shown] : shown) {
      yield { text, width: measure(text), styles: "", offset };
    }
    offset += grapheme.length;
  }
  yield { text: " ", width: 1, styles: "", offset };
}

/** The rows near the cursor. Only they are laid out, so a huge paste does not slow typing. */
function rowsNear({ text, cursor }: Draft, width: number, height: number): PlacedCell[][] {
  const reach = 4 * width * height;
  const from = Math.max(0, cursor - reach);
  // In a very long line the start moves in strides, or each key would shift every row.
  let start = Math.max(lineStart({ text, cursor: from }), from - (from % reach));
  return text
    .slice(start, cursor + reach)
    .split("\n")
    .flatMap((line) => {
      const rows = [...rowsOf(cellsOf(line, start), Math.max(1, width - 1), true)];
      start += line.length + 1;
      return rows;
    });
}

function caretIn(rows: readonly PlacedCell[][], cursor: number): Caret {
  const row = rows.findIndex((cells) => cells.some(({ offset }) => offset >= cursor));
  return { row, column: widthOf((rows[row] ?? []).filter(({ offset }) => offset < cursor)) };
}

/** At most `height` rows of a draft, around the cursor. */
export function draftLines(
  draft: Draft,
  width: number,
  height: number,
): { readonly lines: string[]; readonly caret: Caret } {
  const rows = rowsNear(draft, width, height);
  const { row, column } = caretIn(rows, draft.cursor);
  const top = Math.max(0, Math.min(row - Math.floor(height / 2), rows.length - height));
  const lines = rows.slice(top, top + height).map((cells) => joinCells(cells).trimEnd());
  return { lines, caret: { row: row - top, column } };
}

/** The cursor one row of the screen up or down, if there is such a row. */
export function cursorBeside(draft: Draft, step: 1 | -1, width: number): number | undefined {
  const rows = rowsNear(draft, width, 1);
  const { row, column } = caretIn(rows, draft.cursor);
  const cells = rows[row + step] ?? [];
  return cells.findLast((_, at) => widthOf(cells.slice(0, at)) <= column)?.offset;
}
