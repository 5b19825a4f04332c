import { closeSync, openSync, readSync } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import { codeOf } from "../../internal/index.js";
import type { TranscriptRecord } from "../contract/transcript.js";
import { linesIn, recordOn } from "./log-lines.js";

/** Less than this is not worth a second trip to the disk. */
const MIN_CONDENSED_BYTES = 16 * 1024 * 1024;
const SEARCH_BYTES = 1024 * 1024;
/** More than a span takes, unless it ends in a very long line. */
const SPAN_BYTES = 256 * 1024;
const CONDENSE_MARK = '"role":"condense"';

/**
 * How many bytes come before a long log's last condense entry, or else 0. It is a guess, made
 * without parsing: a wrong one costs time or memory, and changes nothing.
 */
export async function condensedBytes(file: FileHandle, size: number): Promise<number> {
  let buffer: Buffer | undefined;
  for (let end = size; end > MIN_CONDENSED_BYTES; end -= SEARCH_BYTES - CONDENSE_MARK.length) {
    buffer ??= Buffer.allocUnsafe(SEARCH_BYTES);
    const start = Math.max(MIN_CONDENSED_BYTES, end - SEARCH_BYTES);
    const { bytesRead } = await file.read(buffer, 0, end - start, start);
    const at = buffer.subarray(0, bytesRead).lastIndexOf(CONDENSE_MARK);
    if (at >= 0) return start + at;
  }
  return 0;
}

/** Some whole lines of a log: their bytes, and the positions of their records. */
type Span = {
  readonly start: number;
  readonly end: number;
  readonly first: number;
  readonly count: number;
};

/** Where a log's first records lie, so that each can be read again. It keeps no file open. */
export class LogIndex {
  readonly #spans: Span[] = [];
  /** Neighbours are mostly wanted together. */
  #latest: { readonly span: Span; readonly lines: readonly string[] } | undefined;
  /** Used again, since the collector is slow to free buffers, and a walk would leave thousands. */
  #buffer: Buffer | undefined;

  constructor(private readonly path: string) {}

  /** Notes that the next `count` records end at this offset. */
  add(end: number, count: number): void {
    const last = this.#spans.at(-1);
    this.#spans.push({
      start: last?.end ?? 0,
      end,
      first: last ? last.first + last.count : 0,
      count,
    });
  }

  /** `undefined` if the log is gone, or its lines are no longer where they were. */
  readonly recordAt = (position: number): TranscriptRecord | undefined => {
    const span = this.#spanOf(position);
    if (this.#latest?.span !== span) {
      const lines = this.#read(span);
      if (lines?.length !== span.count) return undefined;
      this.#latest = { span, lines };
    }
    return recordOn(this.#latest.lines[position - span.first] as string);
  };

  #spanOf(position: number): Span {
    let [low, high] = [0, this.#spans.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#spans[middle] as Span).first <= position) low = middle;
      else high = middle - 1;
    }
    return this.#spans[low] as Span;
  }

  #read({ start, end }: Span): string[] | undefined {
    let fd: number | undefined;
    try {
      fd = openSync(this.path, "r");
      const length = end - start;
      this.#buffer ??= Buffer.allocUnsafe(SPAN_BYTES);
      const bytes =
        length > SPAN_BYTES ? Buffer.allocUnsafe(length) : this.#buffer.subarray(0, length);
      const isWhole = readSync(fd, bytes, 0, bytes.length, start) === bytes.length;
      return isWhole && bytes.at(-1) === 0x0a ? linesIn(bytes) : undefined;
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }
}
