import { type ParsedToken, parse, type TokenType } from "sugar-high/core";
import { lang, languages } from "sugar-high/lang";
import { type Style, style } from "../text/style.js";

/** A block is highlighted again for each frame while it streams, so a longer one stays plain. */
const MAX_HIGHLIGHTED = 50_000;

const STYLES: Partial<Record<TokenType, Style>> = {
  keyword: "magenta",
  string: "green",
  class: "yellow",
  entity: "cyan",
  property: "cyan",
  comment: "dim",
};

function paint({ type, value }: ParsedToken): string {
  const name = STYLES[type];
  return name ? style(name, value) : value;
}

export function diffLine(line: string): string {
  const name = ({ "+": "green", "-": "red", "@": "dim" } as const)[line.charAt(0)];
  return name ? style(name, line) : line;
}

/** One entry for each line of the code. The language is a fence's name or a file's extension. */
export function highlight(code: string, language: string): string[] {
  const lines = code.split("\n");
  const id = lang(language);
  if (id === "diff") return lines.map(diffLine);
  if (!id || code.length > MAX_HIGHLIGHTED) return lines;
  const parsed = parse(code, languages.find((it) => it.id === id)?.config).lines;
  return lines.map((line, at) => {
    const tokens = parsed[at]?.tokens ?? [];
    // Colour must never change what the code says.
    return tokens.map(({ value }) => value).join("") === line ? tokens.map(paint).join("") : line;
  });
}
