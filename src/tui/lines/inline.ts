import { Lexer, type MarkedToken, type Token } from "marked";
import { dim, style } from "../text/style.js";

/** Some runs of marks take the parser quadratic time, so a longer paragraph is shown as written. */
const MAX_PARSED = 4000;
/** Nested emphasis is slower still. */
const MAX_MARKS = 300;

function paintAll(tokens: readonly Token[]): string {
  return tokens.map((token) => paint(token as MarkedToken)).join("");
}

function paint(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      return style("bold", paintAll(token.tokens));
    case "em":
      return style("italic", paintAll(token.tokens));
    case "del":
      // One tilde is more often "about" or a home folder than a deletion.
      return token.raw.startsWith("~~") ? style("strike", paintAll(token.tokens)) : token.raw;
    case "codespan":
      return style("cyan", token.text);
    case "link":
    case "image": {
      const label = style("underline", paintAll(token.tokens));
      return token.href.endsWith(token.text) && token.text === token.raw
        ? label
        : `${label} ${dim(`(${token.href})`)}`;
    }
    case "br":
      return "\n";
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

/** Styles the marks within a paragraph. A link always shows where it leads. */
export function inline(source: string): string {
  const isPlain = source.length > MAX_PARSED || source.split(/[*_]/).length > MAX_MARKS;
  return isPlain ? source : paintAll(Lexer.lexInline(source));
}
