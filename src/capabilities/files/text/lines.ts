import { type Chunks, decodeChunks, type Encoding, MAX_CHANGE_BYTES, survey } from "./encoding.js";

const MAX_SEARCHED_LINE = 32 * 1024 * 1024;

/** Text with every line ending as LF: the form that a model reads and writes. */
export function withLf(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/**
 * A file's lines, in batches that are never empty. Only the columns from `start` up to `end` are
 * kept, so memory is bounded however long a line is.
 */
export async function* linesOf(
  chunks: Chunks,
  encoding: Encoding,
  start: number,
  end: number,
): AsyncGenerator<string[]> {
  let kept = "";
  let length = 0;
  let afterCr = false;
  for await (const text of decodeChunks(chunks, encoding)) {
    if (text === "") continue;
    const pieces = withLf(afterCr && text.startsWith("\n") ? text.slice(1) : text).split("\n");
    afterCr = text.endsWith("\r");

    const lines: string[] = [];
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        lines.push(kept);
        kept = "";
        length = 0;
      }
      if (length < end) kept += piece.slice(Math.max(0, start - length), end - length);
      length += piece.length;
    }
    if (lines.length > 0) yield lines;
  }
  if (length > 0) yield [kept];
}

/** The lines of a text file, and none of a binary one. `open` is called twice. */
export async function* searchableLines(
  open: () => Chunks,
  legacy: string,
): AsyncGenerator<string[]> {
  const { encoding } = await survey(open(), legacy, MAX_CHANGE_BYTES);
  if (encoding) yield* linesOf(open(), encoding, 0, MAX_SEARCHED_LINE);
}

/** How many line feeds there are from `start` up to `end`. */
export function countBreaks(text: string, start = 0, end = text.length): number {
  const part = text.slice(start, end);
  let count = 0;
  for (let at = part.indexOf("\n"); at >= 0; at = part.indexOf("\n", at + 1)) count++;
  return count;
}

/** Where the line that holds `index` begins. */
export function lineStart(text: string, index: number): number {
  return index === 0 ? 0 : text.lastIndexOf("\n", index - 1) + 1;
}

/** Where the line after the one that holds `index` begins. */
export function lineEnd(text: string, index: number): number {
  return text.indexOf("\n", index) + 1 || text.length;
}

/** Lines as a model is shown them. */
export function numbered(lines: readonly string[], first: number): string {
  return lines.map((line, index) => `${first + index}\t${line}`).join("\n");
}
