import {
  autocomplete,
  type Draft,
  displayWidth,
  editDraft,
  fuzzyFilter,
  graphemes,
  type Key,
  keyDecoder,
} from "continuo/tui";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { draftLines } from "../../src/tui/lines/draft.js";
import { blocksOf, linesOf } from "../../src/tui/lines/markdown.js";
import { MarkdownStream } from "../../src/tui/lines/markdown-stream.js";
import { unstyled } from "../../src/tui/text/measure.js";
import { truncate, wrap } from "../../src/tui/text/wrap.js";

const SEEDED = { seed: 7, numRuns: 150 };
const CLUSTERS = ["a", "語", "👨‍👩‍👧‍👦", "e\u0301", "🇯🇵", "👍🏽", "한"];
const texts = fc.array(fc.constantFrom(...CLUSTERS, " "), { maxLength: 40 });

function decode(...chunks: string[]) {
  const decoder = keyDecoder();
  return [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.flush()];
}

describe("keys", () => {
  test.each([
    ["\r", "enter"],
    ["\n", "ctrl+j"],
    ["\x7f", "backspace"],
    ["\x1b", "escape"],
    ["\x1b\r", "alt+enter"],
    ["\x1bb", "alt+b"],
    ["\x1bOA", "up"],
    ["\x1b[1;5D", "ctrl+left"],
    ["\x1b[3~", "delete"],
    ["\x1b[Z", "shift+tab"],
    ["\x1b[13;2u", "shift+enter"],
    ["\x1b[99;5u", "ctrl+c"],
    ["\x1b[99;133u", "ctrl+c"],
    ["\x1b[27u", "escape"],
    ["\x1b[27;2;13~", "shift+enter"],
  ])("%j is %s, whole or a byte at a time", (sequence, name) => {
    expect(decode(sequence)).toEqual([{ kind: "key", name }]);
    expect(decode(...sequence)).toEqual([{ kind: "key", name }]);
  });

  test("an unknown sequence is not typed", () => {
    expect(decode("\x1b[?1;2c\x1b[15~é")).toEqual([{ kind: "text", text: "é" }]);
  });

  test("a paste is one key wherever it is cut, and silence does not end it", () => {
    const input = "\x1b[200~a\tb\r\nc\r\x1b[A\x1b[201~\r";
    for (let cut = 2; cut < input.length; cut++) {
      const decoder = keyDecoder();
      const first = [...decoder.push(input.slice(0, cut)), ...decoder.flush()];
      expect([...first, ...decoder.push(input.slice(cut))]).toEqual([
        { kind: "paste", text: "a\tb\nc\n\x1b[A" },
        { kind: "key", name: "enter" },
      ]);
    }
  });

  test.each(["\x03", "\x1b[99;5u"])("%j after a silence ends a paste that lost its end", (key) => {
    const decoder = keyDecoder();
    const early = [decoder.push("\x1b[200~a"), decoder.push("\x03\rb"), decoder.flush()];
    expect(early.flat()).toEqual([]);
    expect(decoder.push(`${key}c`)).toEqual([
      { kind: "paste", text: "a\x03\nb" },
      { kind: "key", name: "ctrl+c" },
      { kind: "text", text: "c" },
    ]);
  });
});

describe("editing", () => {
  function edit(marked: string, ...names: string[]) {
    const start: Draft = { text: marked.replace("|", ""), cursor: marked.indexOf("|") };
    const keys = names.map((name): Key => ({ kind: "key", name }));
    const { text, cursor } = keys.reduce((draft, key) => editDraft(draft, key), start);
    return `${text.slice(0, cursor)}|${text.slice(cursor)}`;
  }

  test.each(CLUSTERS)("%s is deleted and passed whole", (cluster) => {
    expect(edit(`x${cluster}${cluster}|`, "backspace")).toBe(`x${cluster}|`);
    expect(edit(`x${cluster}|y`, "left", "delete")).toBe("x|y");
  });

  test.each([
    ["one two|", ["ctrl+w", "home", "ctrl+y"], "two|one "],
    ["|one, two", ["alt+f", "alt+d"], "one|"],
    ["a\nb|c\nd", ["ctrl+k", "ctrl+k", "ctrl+u"], "a\n|d"],
    ["日本語\nabcd|e", ["up"], "日本|語\nabcde"],
    ["a|", ["shift+enter", "down", "right", "f5"], "a\n|"],
    ["|", ["backspace", "left", "up", "ctrl+u", "ctrl+w"], "|"],
  ])("%j after %j is %j", (before, names, after) => {
    expect(edit(before, ...names)).toBe(after);
  });
});

describe("matching", () => {
  const files = ["docs/readers.md", "src/tree/adder.ts", "README.md", "my notes.txt"];

  test("ranks a file's name over scattered letters, whatever the case or normal form", () => {
    expect(fuzzyFilter("read", files)).toEqual(["README.md", files[0], files[1]]);
    expect(fuzzyFilter("md docs", files)).toEqual([files[0]]);
    expect(fuzzyFilter("café", ["cafe\u0301.txt", "cafe.txt"])).toEqual(["cafe\u0301.txt"]);
  });

  test("completes a mention or a command, but not an address or a path", () => {
    const at = (text: string, cursor = text.length) =>
      autocomplete({ text, cursor }, { files, commands: ["model", "new"] });
    const mention = at("see @notes!", 10);
    expect(mention?.accept(mention.items[0] ?? "").text).toBe('see @"my notes.txt" !');
    expect(at("/mo")?.items).toEqual(["model"]);
    expect([at("me@read"), at("/etc/mo"), at("a /mo")]).toEqual([undefined, undefined, undefined]);
  });
});

describe("layout", () => {
  test("no row overflows, and no grapheme is split or lost", () => {
    const property = fc.property(texts, fc.integer({ min: 2, max: 12 }), (clusters, width) => {
      const text = clusters.join("");
      const rows = wrap(`\x1b[1m${text}\x1b[22m`, width);
      const draft = draftLines({ text, cursor: text.length }, width + 1, 100);
      for (const row of [...rows, ...draft.lines, truncate(text, width)]) {
        expect(displayWidth(row)).toBeLessThanOrEqual(width);
      }
      expect(draft.caret.column).toBeLessThanOrEqual(width + 1);
      const kept = rows.flatMap((row) => [...graphemes(unstyled(row))]);
      expect(kept.filter((it) => it !== " ")).toEqual(clusters.filter((it) => it !== " "));
    });
    fc.assert(property, SEEDED);
  });

  test("a style carries over a break, and ends with each row", () => {
    expect(wrap("\x1b[31mab cd\x1b[39m e", 2)).toEqual([
      "\x1b[31mab\x1b[0m",
      "\x1b[31mcd\x1b[0m",
      "e",
    ]);
  });

  test("a long text has the graphemes of its parts", () => {
    const clusters = Array.from({ length: 3000 }, (_, at) => CLUSTERS[at % CLUSTERS.length]);
    expect([...graphemes(clusters.join(""))]).toEqual(clusters);
  });
});

describe("Markdown", () => {
  const BLOCKS = [
    "# Title",
    "Some **bold** words\nand `code`.",
    "- one\n  - two\n- [x] three",
    "1. a\n\n   more\n\n1. b\n1. c",
    "```ts\n/* a\n\nb */\nconst a = `x`;\n```",
    "| a | b |\n|---|--:|\n| 1 | a longer cell |",
    "> quoted\n> - item",
    "Setext\n---",
    "<div>\nhtml\n</div>",
    "[ref]: https://example.com",
  ];

  test("streamed in any pieces, it gives the rows that it gives whole", () => {
    const documents = fc.array(fc.constantFrom(...BLOCKS), { maxLength: 6 });
    const property = fc.property(documents, fc.integer({ min: 1, max: 30 }), (blocks, step) => {
      const text = blocks.join("\n\n");
      const [stream, rows] = [new MarkdownStream(), [] as string[]];
      for (let end = 0; end < text.length; end += step) {
        rows.push(...stream.take(text.slice(0, end), 30));
      }
      expect([...rows, ...stream.rest(text, 30)]).toEqual(linesOf(blocksOf(text), 30));
    });
    fc.assert(property, SEEDED);
  });

  test("every block fits ten columns", () => {
    const rows = linesOf(blocksOf(BLOCKS.join("\n\n")), 10);
    expect(Math.max(...rows.map(displayWidth))).toBe(10);
  });

  test("a task shows one box, in a tight list or a loose one", () => {
    for (const gap of ["\n", "\n\n"]) {
      const rows = linesOf(blocksOf(`- [x] a${gap}- [ ] b`), 30);
      expect(rows.map(unstyled)).toEqual(["• [x] a", "• [ ] b"]);
    }
  });

  test.each([
    ["quotes", `${">".repeat(20_000)} deep`],
    ["emphasis", `${"*".repeat(1900)}a${"*".repeat(1900)}`],
  ])("absurdly nested %s are shown as written", (_, text) => {
    expect(linesOf(blocksOf(text), 30_000)).toEqual([text]);
  });
});
