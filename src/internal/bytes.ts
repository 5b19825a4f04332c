// Bytes and text in any runtime. Node's `Buffer` does the work where it exists, being much faster.
import { builtinIfAny } from "./platform.js";

const native = /* @__PURE__ */ builtinIfAny("node:buffer");
const decoders = /* @__PURE__ */ builtinIfAny("node:string_decoder");
/** How many arguments a call can safely take. */
const SPREAD = 8192;

export function utf8Bytes(text: string): Uint8Array {
  return native ? native.Buffer.from(text) : new TextEncoder().encode(text);
}

export function utf8Length(text: string): number {
  return native ? native.Buffer.byteLength(text) : utf8Bytes(text).length;
}

export function utf8Text(bytes: Uint8Array): string {
  return asBuffer(bytes)?.toString() ?? new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** Returns the function that decodes a stream's bytes, however they are cut. */
export function utf8Decoder(): (bytes: Uint8Array) => string {
  if (decoders) {
    const decoder = new decoders.StringDecoder("utf8");
    return (bytes) => decoder.write(bytes);
  }
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return (bytes) => decoder.decode(bytes, { stream: true });
}

/** One character for each byte. */
export function latin1Text(bytes: Uint8Array): string {
  const buffer = asBuffer(bytes);
  if (buffer) return buffer.toString("latin1");
  let text = "";
  for (let at = 0; at < bytes.length; at += SPREAD)
    text += String.fromCharCode(...bytes.subarray(at, at + SPREAD));
  return text;
}

export function hexText(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function toBase64(bytes: Uint8Array): string {
  return asBuffer(bytes)?.toString("base64") ?? btoa(latin1Text(bytes));
}

/** Takes the URL-safe letters too, skips what is no letter, and stops at padding. */
export function fromBase64(text: string): Uint8Array {
  if (native) return native.Buffer.from(text, "base64");
  const letters = text
    .replace(/=.*|[^\w+/=-]+/gs, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  const binary = atob(letters.length % 4 === 1 ? letters.slice(0, -1) : letters);
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}

export function joinBytes(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  if (native) return native.Buffer.concat(pieces);
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** For reading numbers out of bytes. */
export function numbersIn(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function asBuffer(bytes: Uint8Array): Buffer | undefined {
  return native?.Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
