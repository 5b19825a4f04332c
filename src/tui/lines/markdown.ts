import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { dim, style } from "../text/style.js";
import { hang, wrap } from "../text/wrap.js";
import { highlight } from "./highlight.js";
import { inline } from "./inline.js";
import { tableLines } from "./table.js";

/** A piece of a block that later text cannot change: a line of code, an item of a list, or all of it. */
export type Part = (width: number) => string[];

/** A top-level block and the source that it was made of. */
export type Block = { readonly raw: string; readonly parts: readonly Part[] };

/** With less room than this, nested blocks are shown as written. */
const NARROWEST = 4;
/** The parser recurses once for each mark, and these are far more than anyone nests. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){50}/m;

function codeParts({ text, lang = "" }: Tokens.Code): Part[] {
  // Blanks alone mark the block, so that code copied from the screen needs no cleaning.
  return highlight(text, lang.split(/\s/)[0] ?? "").map(
    (line) => (width) => hang("  ", wrap(line, width - 2, { words: false })),
  );
}

function itemPart(item: Tokens.ListItem, bullet: string): Part {
  // In a loose list, the parser leaves a task's box in its text.
  const hasBox = item.tokens[0]?.type === "checkbox";
  const mark = hasBox ? `${bullet} [${item.checked ? "x" : " "}] ` : `${bullet} `;
  return (width) => {
    const lines = nested(item.tokens, width - mark.length, false);
    return hang(dim(mark), lines.length > 0 ? lines : [""]);
  };
}

function nested(tokens: readonly Token[], width: number, spaced: boolean): string[] {
  const blocks = blocksFrom(tokens);
  if (width < NARROWEST) return wrap(blocks.map(({ raw }) => raw.trim()).join("\n"), width);
  return linesOf(blocks, width, spaced);
}

function partsOf(token: MarkedToken): Part[] {
  switch (token.type) {
    case "space":
    case "checkbox":
      return [];
    case "code":
      return codeParts(token);
    case "list":
      return token.items.map((item, at) =>
        itemPart(item, token.ordered ? `${Number(token.start) + at}.` : "•"),
      );
    case "heading": {
      const marks = dim("#".repeat(token.depth));
      return [(width) => wrap(`${marks} ${style("bold", inline(token.text))}`, width)];
    }
    case "blockquote":
      return [(width) => hang(dim("│ "), nested(token.tokens, width - 2, true), dim("│ "))];
    case "table":
      return [(width) => tableLines(token, width)];
    case "hr":
      return [(width) => [dim("─".repeat(Math.min(width, 40)))]];
    case "paragraph":
    case "text":
      return [(width) => wrap(inline(token.text.trimEnd()), width)];
    default:
      return [(width) => wrap(token.raw.trimEnd(), width)];
  }
}

function blocksFrom(tokens: readonly Token[]): Block[] {
  const blocks = tokens.map((token) => ({ raw: token.raw, parts: partsOf(token as MarkedToken) }));
  return blocks.filter(({ parts }) => parts.length > 0);
}

/** The blocks of text that is already neutralised. */
export function blocksOf(source: string): Block[] {
  if (TOO_DEEP.test(source)) return [{ raw: source, parts: [(width) => wrap(source, width)] }];
  return blocksFrom(new Lexer().blockTokens(source));
}

export function linesOf(blocks: readonly Block[], width: number, spaced = true): string[] {
  return blocks.flatMap(({ parts }, at) => [
    ...(spaced && at > 0 ? [""] : []),
    ...parts.flatMap((part) => part(width)),
  ]);
}
