import { crc32 } from "node:zlib";
import { damagedEvent, MAX_EVENT_SIZE, oversizedEvent } from "../event-stream.js";

/** One message of an AWS event stream. Only headers that hold strings are kept. */
export type Frame = { readonly headers: ReadonlyMap<string, string>; readonly payload: string };

const PRELUDE_BYTES = 12;
const CHECKSUM_BYTES = 4;
const STRING_TYPE = 7;
/** The size of a header's value, by type. The two that are absent state their own. */
const VALUE_BYTES = [0, 0, 1, 2, 4, 8, undefined, undefined, 8, 16];

/** Returns the function that takes an event stream's bytes, however they are cut. */
export function frameReader(onFrame: (frame: Frame) => void): (bytes: Uint8Array) => void {
  let pieces: Uint8Array[] = [];
  let held = 0;
  let needed = PRELUDE_BYTES;

  return (bytes) => {
    pieces.push(bytes);
    held += bytes.length;
    // Joining only once enough has come keeps a large frame linear.
    if (held < needed) return;
    let rest = Buffer.concat(pieces);
    for (needed = frameLength(rest); rest.length >= needed; needed = frameLength(rest)) {
      onFrame(decodeFrame(rest.subarray(0, needed)));
      rest = rest.subarray(needed);
    }
    pieces = [rest];
    held = rest.length;
  };
}

/** The length of the frame that starts here or, until that is known, of its prelude. */
function frameLength(bytes: Buffer): number {
  if (bytes.length < PRELUDE_BYTES) return PRELUDE_BYTES;
  verify(bytes.subarray(0, PRELUDE_BYTES));
  const length = bytes.readUInt32BE(0);
  if (length > MAX_EVENT_SIZE) throw oversizedEvent();
  if (length < PRELUDE_BYTES + bytes.readUInt32BE(4) + CHECKSUM_BYTES) throw damagedEvent();
  return length;
}

function verify(bytes: Buffer): void {
  const end = bytes.length - CHECKSUM_BYTES;
  if (crc32(bytes.subarray(0, end)) !== bytes.readUInt32BE(end)) throw damagedEvent();
}

function decodeFrame(frame: Buffer): Frame {
  verify(frame);
  const headersEnd = PRELUDE_BYTES + frame.readUInt32BE(4);
  const headers = new Map<string, string>();
  for (let at = PRELUDE_BYTES; at < headersEnd; ) {
    const nameEnd = at + 1 + frame.readUInt8(at);
    const type = frame.readUInt8(nameEnd);
    const fixed = VALUE_BYTES[type];
    const start = nameEnd + (fixed === undefined ? 3 : 1);
    const end = start + (fixed ?? frame.readUInt16BE(nameEnd + 1));
    if (type === STRING_TYPE)
      headers.set(frame.toString("utf8", at + 1, nameEnd), frame.toString("utf8", start, end));
    at = end;
  }
  return { headers, payload: frame.toString("utf8", headersEnd, frame.length - CHECKSUM_BYTES) };
}
