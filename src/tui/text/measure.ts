import stringWidth from "string-width";

const segmenter = new Intl.Segmenter();

/** Each step of a segmenter costs as much as its whole input, so it is given a window at a time. */
const WINDOW = 256;

/** How many terminal columns a line takes. Colour sequences take none. */
export function displayWidth(line: string): number {
  if (line.length <= WINDOW) return stringWidth(line);
  const measure = graphemeRuler();
  let width = 0;
  for (const grapheme of graphemes(unstyled(line))) width += measure(grapheme);
  return width;
}

/** Measures the graphemes of one text, each distinct one only once. */
export function graphemeRuler(): (grapheme: string) => number {
  const known = new Map<string, number>();
  return (grapheme) => {
    const width = known.get(grapheme) ?? stringWidth(grapheme);
    known.set(grapheme, width);
    return width;
  };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches a colour sequence.
export const STYLE_SEQUENCE = /(\x1b\[\d*m)/g;

export function unstyled(text: string): string {
  return text.replace(STYLE_SEQUENCE, "");
}

/** The characters of a text as a reader sees them, in linear time. */
export function* graphemes(text: string): Generator<string, void> {
  for (let at = 0; at < text.length; ) {
    const end = at + WINDOW + ((text.codePointAt(at + WINDOW - 1) ?? 0) > 0xffff ? 1 : 0);
    const window = text.slice(at, end);
    const found = /[^ -~]/.test(window)
      ? Array.from(segmenter.segment(window), ({ segment }) => segment)
      : [...window];
    // The last may go on in the next window.
    if (end < text.length && found.length > 1) found.pop();
    for (const grapheme of found) at += grapheme.length;
    yield* found;
  }
}

/** The grapheme that holds a code unit, if there is one. */
export function graphemeAt(
  text: string,
  at: number,
): { readonly index: number; readonly segment: string } | undefined {
  const start = Math.max(0, at - WINDOW);
  const found = segmenter.segment(text.slice(start, at + WINDOW)).containing(at - start);
  return found && { index: start + found.index, segment: found.segment };
}
