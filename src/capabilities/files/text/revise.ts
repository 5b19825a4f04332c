import { isUtf8 } from "node:buffer";
import { decode, type Encoding, encode } from "./encoding.js";
import { withLf } from "./lines.js";
import { type Splice, spliced } from "./splice.js";

/** A text file in its three forms. */
export type TextFile = {
  readonly bytes: Buffer;
  readonly encoding: Encoding;
  /** Decoded, with its own line endings. */
  readonly raw: string;
  /** As a model sees it, with LF endings. */
  readonly text: string;
};

/** At `offset` in the old bytes, `removed` gave way to `inserted` bytes. */
export type BytePatch = {
  readonly offset: number;
  readonly removed: Buffer;
  readonly inserted: number;
};

/** A file's new bytes, and how they came from its `raw` text and its old bytes. */
export type Revision = {
  readonly bytes: Buffer;
  readonly splices: readonly Splice[];
  readonly patches: readonly BytePatch[];
};

const ENDING = /\r\n?|\n/g;

export function textFile(bytes: Buffer, encoding: Encoding): TextFile {
  const raw = decode(bytes, encoding);
  return { bytes, encoding, raw, text: withLf(raw) };
}

/** Makes splices of `file.text`. Every byte outside them is copied, never decoded and encoded again. */
export function revise(file: TextFile, wanted: readonly Splice[]): Revision {
  const { raw, encoding } = file;
  const splices = raw.includes("\r") ? withOwnEndings(raw, wanted) : wanted;
  const byteLength = (start: number, end: number): number =>
    encoding.name === "UTF-8"
      ? Buffer.byteLength(raw.slice(start, end))
      : encode(raw.slice(start, end), encoding).length;

  const pieces: Buffer[] = [];
  const patches: BytePatch[] = [];
  let copied = 0;
  let byte = encoding.bomBytes;
  let char = 0;
  for (const { start, end, text } of splices) {
    const offset = byte + byteLength(char, start);
    const inserted = encodeExactly(text, encoding);
    byte = offset + byteLength(start, end);
    pieces.push(file.bytes.subarray(copied, offset), inserted);
    patches.push({ offset, removed: file.bytes.subarray(offset, byte), inserted: inserted.length });
    copied = byte;
    char = end;
  }
  const bytes = Buffer.concat([...pieces, file.bytes.subarray(copied)]);

  // Bytes that are illegal in the encoding throw the offsets out. Valid UTF-8 has none.
  const isSound = encoding.name === "UTF-8" && isUtf8(file.bytes);
  if (!isSound && decode(bytes, encoding) !== spliced(raw, splices)) {
    throw new Error(
      `The file holds bytes that are not valid ${encoding.name}, so this change could corrupt it. Tell the user.`,
    );
  }
  return { bytes, splices, patches };
}

function encodeExactly(text: string, encoding: Encoding): Buffer {
  if (encoding.assumed) {
    for (const character of new Set(text.match(/\P{ASCII}/gu))) {
      if (character !== "\uFFFD" && decode(encode(character, encoding), encoding) === character)
        continue;
      const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
      throw new Error(
        `The file is not UTF-8 but taken to be ${encoding.name}, which has no "${character}" (U+${code}). Use an escape sequence or another character.`,
      );
    }
  }
  return encode(text, encoding);
}

/**
 * Moves splices of the LF text onto the raw text. A new line break takes the ending of the one that
 * it replaces, else that of the line it falls in, else the file's last.
 */
function withOwnEndings(raw: string, splices: readonly Splice[]): Splice[] {
  let skipped = 0;
  let nextCrlf = raw.indexOf("\r\n");
  const toRaw = (index: number): number => {
    while (nextCrlf >= 0 && nextCrlf < index + skipped) {
      skipped++;
      nextCrlf = raw.indexOf("\r\n", nextCrlf + 2);
    }
    return index + skipped;
  };
  const lastBreak = Math.max(raw.lastIndexOf("\n"), raw.lastIndexOf("\r"));
  const following = new RegExp(ENDING);
  let line = { breakAt: -1, ending: "" };
  const endingAt = (index: number): string => {
    if (index > lastBreak)
      return raw.startsWith("\r\n", lastBreak - 1) ? "\r\n" : raw.charAt(lastBreak);
    if (index > line.breakAt) {
      following.lastIndex = index;
      const found = following.exec(raw) as RegExpExecArray;
      line = { breakAt: found.index, ending: found[0] };
    }
    return line.ending;
  };

  return splices.map((splice) => {
    const start = toRaw(splice.start);
    const end = toRaw(splice.end);
    const replaced = raw.slice(start, end).match(ENDING) ?? [];
    let count = 0;
    return {
      start,
      end,
      text: splice.text.replace(/\n/g, () => replaced[count++] ?? endingAt(end)),
    };
  });
}
