import { type Block, blocksOf } from "./markdown.js";

/**
 * Hands out a growing Markdown text piece by piece, each once, as soon as no later text can change
 * it. The place is kept in the source, so the width may differ from call to call.
 */
export class MarkdownStream {
  /** The text that the pieces so far were taken from. */
  #source = "";
  /** Where the open block starts, and how many of its parts are out. */
  #offset = 0;
  #partsTaken = 0;

  get hasBegun(): boolean {
    return this.#offset > 0 || this.#partsTaken > 0;
  }

  /** False if what was handed out is no part of this text, as after a retry. */
  continues(text: string): boolean {
    return !this.hasBegun || text.startsWith(this.#source);
  }

  /** The rows that have become final. */
  take(text: string, width: number): string[] {
    const source = text.slice(0, text.lastIndexOf("\n") + 1);
    if (source === this.#source) return [];
    const blocks = blocksOf(source.slice(this.#offset));
    const open = blocks.pop();
    // The parser may tidy a block's source. Then its place is unknown, and it waits for the next.
    const offset = open ? source.lastIndexOf(open.raw.trimEnd()) : -1;
    if (!open || offset < this.#offset) return [];
    const taken = blocks.length === 0 ? this.#partsTaken : 0;
    const parts = open.parts.slice(0, Math.max(taken, open.parts.length - 1));
    const rows = this.#rowsOf([...blocks, { ...open, parts }], width);
    this.#source = source;
    if (blocks.length > 0) this.#offset = offset;
    this.#partsTaken = parts.length;
    return rows;
  }

  /** The rows of all that has not been taken. */
  rest(text: string, width: number): string[] {
    return this.#rowsOf(blocksOf(text.slice(this.#offset)), width);
  }

  #rowsOf(blocks: readonly Block[], width: number): string[] {
    return blocks.flatMap(({ parts }, at) => {
      const taken = at === 0 ? this.#partsTaken : 0;
      const needsGap = taken === 0 && parts.length > 0 && (at > 0 || this.#offset > 0);
      return [...(needsGap ? [""] : []), ...parts.slice(taken).flatMap((part) => part(width))];
    });
  }
}
