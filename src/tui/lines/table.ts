import type { Tokens } from "marked";
import { displayWidth } from "../text/measure.js";
import { dim, style } from "../text/style.js";
import { pad, wrap } from "../text/wrap.js";
import { inline } from "./inline.js";

const GAP = 2;
const NARROWEST = 8;

/** Cuts the widest columns down to one cap, the highest that fits. */
function fit(natural: readonly number[], room: number): number[] | undefined {
  for (let cap = room; cap >= NARROWEST; cap--) {
    const widths = natural.map((width) => Math.min(width, cap));
    if (widths.reduce((sum, width) => sum + width + GAP, -GAP) <= room) return widths;
  }
  return undefined;
}

/** Columns if they fit, and otherwise each row as a list of its fields. */
export function tableLines({ header, rows, align }: Tokens.Table, width: number): string[] {
  const titles = header.map(({ text }) => style("bold", inline(text)));
  const body = rows.map((row) => row.map(({ text }) => inline(text)));
  const natural = titles.map((title, at) =>
    body.reduce((most, row) => Math.max(most, displayWidth(row[at] ?? "")), displayWidth(title)),
  );
  const widths = fit(natural, width);
  if (!widths) {
    const records = body.map((row) => row.map((cell, at) => `${titles[at]}: ${cell}`).join("\n"));
    return wrap(records.join("\n\n") || titles.join("\n"), width);
  }
  const linesOf = (cells: readonly string[]): string[] => {
    const wrapped = widths.map((room, at) => wrap(cells[at] ?? "", room));
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, line) =>
      widths
        .map((room, at) => {
          const text = wrapped[at]?.[line] ?? "";
          return align[at] === "right"
            ? pad("", room - displayWidth(text)) + text
            : pad(text, room);
        })
        .join(" ".repeat(GAP))
        .trimEnd(),
    );
  };
  const rule = dim(widths.map((room) => "─".repeat(room)).join(" ".repeat(GAP)));
  return [...linesOf(titles), rule, ...body.flatMap(linesOf)];
}
