/** Only the terminal's own sixteen colours, so that its theme, light or dark, decides the shades. */
const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  strike: [9, 29],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

export type Style = keyof typeof CODES;

/** Styles each line by itself, so that any of them can be drawn alone. Styles nest. */
export function style(name: Style, text: string): string {
  const [on, off] = CODES[name].map((code) => `\x1b[${code}m`) as [string, string];
  return text.replace(/[^\n]+/g, (line) => on + line.replaceAll(off, off + on) + off);
}

export function dim(text: string): string {
  return style("dim", text);
}

/** The sequences in force, after one more. */
export function stylesAfter(active: readonly string[], sequence: string): readonly string[] {
  const code = Number(sequence.slice(2, -1));
  const ended = Object.values(CODES).filter(([, off]) => off === code);
  if (code === 0) return [];
  if (ended.length === 0) return [...active.filter((it) => it !== sequence), sequence];
  return active.filter((it) => !ended.some(([on]) => it === `\x1b[${on}m`));
}
