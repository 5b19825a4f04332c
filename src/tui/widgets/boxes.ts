import type { ReactElement } from "react";
import { neutralise, oneLine } from "../../internal/index.js";
import type { View } from "../../view/index.js";
import { displayWidth, unstyled } from "../text/measure.js";
import { dim, type Style, style } from "../text/style.js";
import { truncate } from "../text/wrap.js";
import type { Toolkit } from "./toolkit.js";

/** The columns that a panel's border and padding take, on both sides together. */
export const PANEL_INSET = 4;

type Sized = { readonly width: number };
export type LinesProps = Sized & { readonly lines: readonly string[] };
export type PanelProps = LinesProps & { readonly tone: Style };
export type SpreadProps = Sized & { readonly left: string; readonly right: string };

/** The Ink layouts that every widget is made of. Their text comes wrapped and styled. */
export type Boxes = {
  Lines(props: LinesProps): ReactElement;
  Panel(props: PanelProps): ReactElement;
  /** One row with text at both ends. The left gives way first. */
  Spread(props: SpreadProps): ReactElement;
};

export function boxesOf({ Box, Text, h }: Toolkit, colors: boolean): Boxes {
  const tint = (text: string): string => (colors ? text : unstyled(text));
  const text = (lines: readonly string[], width: number): ReactElement =>
    h(Text, null, tint(lines.map((line) => truncate(line, width) || " ").join("\n")));
  // Ink would colour a border by the process's own output, not by the host's.
  const border = (tone: Style) => {
    const edge = (glyph: string): string => tint(style(tone, glyph));
    const [top, side] = [edge("─"), edge("│")];
    const corners = { topLeft: edge("╭"), topRight: edge("╮"), bottomLeft: edge("╰") };
    return { ...corners, bottomRight: edge("╯"), top, bottom: top, left: side, right: side };
  };
  return {
    Lines: ({ lines, width }) => h(Box, { width }, lines.length > 0 && text(lines, width)),
    Panel: ({ lines, width, tone }) =>
      h(Box, { width, paddingX: 1, borderStyle: border(tone) }, text(lines, width - PANEL_INSET)),
    Spread({ left, right, width }) {
      const room = width - displayWidth(right) - 2;
      const ends = room > 3 ? [text([left], room), text([right], width)] : [text([right], width)];
      return h(Box, { width, justifyContent: "space-between" }, ...ends);
    },
  };
}

export function footerOf(view: View): Omit<SpreadProps, "width"> {
  const { modelId, thinking, name, usage, contextShare, contextTokens } = view;
  const about = [modelId, thinking !== "off" && `thinking ${thinking}`, name];
  const share = contextShare ?? 0;
  const context =
    contextShare === undefined ? `${contextTokens} tokens` : `${Math.round(share * 100)}% context`;
  const { total } = usage.cost;
  const cost = `${usage.incomplete ? "≥" : ""}$${total.toFixed(total < 1 ? 3 : 2)}`;
  return {
    left: dim(oneLine(neutralise(about.filter(Boolean).join(" · ")))),
    right: style(share >= 0.7 ? "yellow" : "dim", context) + dim(` · ${cost}`),
  };
}
