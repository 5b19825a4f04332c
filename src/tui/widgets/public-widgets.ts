import type { ReactElement } from "react";
import { neutralise } from "../../internal/index.js";
import type { WidgetElement, Widgets } from "../contract.js";
import { questionOf } from "../lines/approval.js";
import { diffLines, readDiff } from "../lines/diff.js";
import { blocksOf, linesOf } from "../lines/markdown.js";
import { menuLines } from "../lines/menu.js";
import { rowLines } from "../lines/row.js";
import { boxesOf, footerOf, PANEL_INSET } from "./boxes.js";
import type { Toolkit } from "./toolkit.js";

export function publicWidgets(toolkit: Toolkit, colors: boolean): Widgets {
  const { Lines, Panel, Spread } = boxesOf(toolkit, colors);
  const opaque = (element: ReactElement): WidgetElement => element as WidgetElement;
  const block = (lines: string[], width: number): WidgetElement => opaque(Lines({ lines, width }));
  return {
    Markdown: ({ text, width }) => block(linesOf(blocksOf(neutralise(text)), width), width),
    Diff: ({ diff, width }) => block(diffLines(readDiff(neutralise(diff)), width), width),
    Row: ({ row, expanded, width }) => block(rowLines(row, { width, expanded }), width),
    Footer: ({ view, width }) => opaque(Spread({ ...footerOf(view), width })),
    Approval({ request, choices, selected, width }) {
      const room = { width: width - PANEL_INSET, height: choices.length };
      const { title, body } = questionOf(request, room);
      const labels = choices.map((label) => ({ label }));
      const lines = [...title, ...body, "", ...menuLines(labels, selected, room)];
      return opaque(Panel({ lines, width, tone: "yellow" }));
    },
  };
}
