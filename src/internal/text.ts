function splitsCharacter(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}

/** At most the first `length` code units, cut between characters. */
export function headOf(text: string, length: number): string {
  return text.slice(0, splitsCharacter(text, length) ? length - 1 : length);
}

/** At most the last `length` code units, cut between characters. */
export function tailOf(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(splitsCharacter(text, start) ? start + 1 : start);
}

/** Keeps `length` code units from the two ends, and says how much of the middle is left out. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = headOf(text, Math.ceil(length / 2));
  const tail = tailOf(text, Math.floor(length / 2));
  return `${head}\n[… ${text.length - head.length - tail.length} characters omitted …]\n${tail}`;
}

/** One line of at most `length` code units, free of control characters. */
export function oneLine(text: string, length = 600): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > length ? `${headOf(line, length - 1)}…` : line;
}

/** How much of a call's progress a `reset` holds. A view keeps as much, so early and late ones agree. */
export const PROGRESS_KEPT = 16_384;
