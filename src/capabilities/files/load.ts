import type { Fs } from "./contract.js";
import { MAX_CHANGE_BYTES } from "./text/encoding.js";
import type { Place } from "./workspace.js";

/** A size as a model is told it. */
export function sizeOf(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  const [amount, unit] = bytes < 1024 ** 2 ? [bytes / 1024, "KiB"] : [bytes / 1024 ** 2, "MiB"];
  return `${Number(amount.toFixed(2))} ${unit}`;
}

/** Throws if a file of this size is too large to hold in memory. */
export function assertLoadable({ name }: Place, size: number): void {
  if (size <= MAX_CHANGE_BYTES) return;
  throw new Error(
    `${name} is over ${sizeOf(MAX_CHANGE_BYTES)}, the limit for write and edit. Use a streaming command, such as sed.`,
  );
}

/** A whole file. */
export async function load(fs: Fs, place: Place): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of fs.read(place.path)) {
    size += chunk.length;
    assertLoadable(place, size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Why a file cannot be treated as text. */
export function notText({ name }: Place, size: number): Error {
  return new Error(
    `${name} (${sizeOf(size)}) is a binary file, or UTF-16 without a byte-order mark, so it cannot be used as text. Convert or inspect it with a command.`,
  );
}
