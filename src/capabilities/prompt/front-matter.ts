import { parseDocument } from "yaml";

/** A Markdown file, split. `field` gives the text of a key in any letter case, or "". */
export type FrontMatter = { field(key: string): string; readonly body: string };

const BLOCK = /^\s*---[ \t]*\n((?:[^\n]*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;

/** Each top-level key is read alone, so that a slip in one does not lose the others. */
function readField(block: string, key: string): string {
  const entries = block.split(/\n(?=[\w"'#])/);
  const start = new RegExp(`^\\s*["']?${key}["']?[ \\t]*:`, "i");
  const written = entries.find((entry) => start.test(entry))?.replace(start, "");
  if (written === undefined) return "";
  const document = parseDocument(`value: ${written}`, { schema: "failsafe" });
  const value = document.errors.length === 0 ? document.get("value") : undefined;
  // `description: Use when: …` is not YAML, yet it is what people write.
  return (typeof value === "string" ? value : written).trim();
}

/** Splits off the YAML between two `---` lines, if the text begins with it. */
export function frontMatterOf(text: string): FrontMatter {
  const [whole = "", block = ""] = BLOCK.exec(text) ?? [];
  return { field: (key) => readField(block, key), body: text.slice(whole.length) };
}
