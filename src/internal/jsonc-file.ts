import { readFile, stat } from "node:fs/promises";
import { byteOrderMark } from "./byte-order-mark.js";
import { ignoreMissing } from "./missing.js";

const MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 32;

async function readText(file: string): Promise<string | undefined> {
  const found = await stat(file).catch(ignoreMissing);
  if (!found) return undefined;
  if (!found.isFile()) throw new Error("it is not a file.");
  if (found.size > MAX_BYTES) throw new Error("it is larger than 1 MiB.");
  const bytes = await readFile(file);
  try {
    return new TextDecoder(byteOrderMark(bytes)?.name, { fatal: true }).decode(bytes);
  } catch {
    throw new Error("its encoding is not known. Save it as UTF-8.");
  }
}

async function parseJsonc(text: string): Promise<unknown> {
  const { parse, printParseErrorCode, visit } = await import("jsonc-parser");
  const dialect = { allowTrailingComma: true, allowEmptyContent: true };
  const open: Set<string>[] = [];
  const enter = (): void => {
    if (open.push(new Set()) > MAX_DEPTH) throw new Error(`it nests over ${MAX_DEPTH} deep.`);
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty(key, _offset, _length, line) {
        // The second "deny" would replace the first without a word.
        if (open.at(-1)?.has(key)) throw new Error(`line ${line + 1}: "${key}" appears twice.`);
        if (key === "__proto__") throw new Error(`line ${line + 1}: "${key}" cannot be a key.`);
        open.at(-1)?.add(key);
      },
      onError(code, _offset, _length, line, column) {
        const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        throw new Error(`line ${line + 1}, column ${column + 1}: ${problem.toLowerCase()}.`);
      },
    },
    dialect,
  );
  return parse(text, [], dialect) ?? {};
}

/**
 * Reads JSON that a person wrote, with comments and trailing commas, or gives `undefined` if there
 * is no such file. An error's message is made to follow the file's name, and quotes no value.
 */
export async function readJsonc(file: string): Promise<unknown> {
  const text = await readText(file);
  return text === undefined ? undefined : parseJsonc(text);
}
