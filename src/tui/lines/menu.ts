import { showControls } from "../../internal/index.js";
import { displayWidth } from "../text/measure.js";
import { dim, style } from "../text/style.js";
import { pad, truncate } from "../text/wrap.js";

/** One thing to choose. */
export type Choice = { readonly label: string; readonly hint?: string };

function flat(text: string, width: number): string {
  return truncate(showControls(text.slice(0, 1000)).replaceAll("\n", " "), width);
}

/** At most `height` rows of a list, around the selected one. A mark shows it, not colour alone. */
export function menuLines(
  choices: readonly Choice[],
  selected: number,
  { width, height }: { readonly width: number; readonly height: number },
): string[] {
  const top = Math.max(0, Math.min(selected - Math.floor(height / 2), choices.length - height));
  const shown = choices.slice(top, top + height).map(({ label, hint = "" }) => ({
    hint: flat(hint, width),
    label: flat(label, Math.max(width / 2, width - (hint ? 4 + hint.length : 2))),
  }));
  const column = Math.max(0, ...shown.map(({ label }) => displayWidth(label)));
  return shown.map(({ label, hint }, at) => {
    const text = hint ? pad(label, column) : label;
    const line = top + at === selected ? style("cyan", `❯ ${text}`) : `  ${text}`;
    return truncate(hint ? `${line}  ${dim(hint)}` : line, width);
  });
}
