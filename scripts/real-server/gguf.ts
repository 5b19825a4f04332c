/** Writes GGUF version 3: little-endian, with F32 tensors aligned to 32 bytes. */

export type Tensor = {
  readonly name: string;
  readonly shape: readonly number[];
  readonly values: Float32Array;
};

const VERSION = 3;
const ALIGNMENT = 32;
const F32_TENSOR = 0;
const TYPE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };

function u32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function u64(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}

function f32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeFloatLE(value);
  return bytes;
}

function string(text: string): Buffer {
  return Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
}

function tagged(type: number, ...parts: Buffer[]): Buffer {
  return Buffer.concat([u32(type), ...parts]);
}

function aligned(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}

/** Encoders for the values of metadata. */
export const field = {
  u32: (value: number): Buffer => tagged(TYPE.u32, u32(value)),
  f32: (value: number): Buffer => tagged(TYPE.f32, f32(value)),
  bool: (value: boolean): Buffer => tagged(TYPE.bool, Buffer.of(Number(value))),
  string: (value: string): Buffer => tagged(TYPE.string, string(value)),
  integers: (values: readonly number[]): Buffer =>
    tagged(TYPE.array, u32(TYPE.i32), u64(values.length), ...values.map(u32)),
  strings: (values: readonly string[]): Buffer =>
    tagged(TYPE.array, u32(TYPE.string), u64(values.length), ...values.map(string)),
};

export function encodeGguf(
  metadata: Readonly<Record<string, Buffer>>,
  tensors: readonly Tensor[],
): Buffer {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), u32(VERSION), u64(tensors.length), u64(entries.length)];
  for (const [key, value] of entries) header.push(string(key), value);

  const data: Buffer[] = [];
  let offset = 0;
  for (const { name, shape, values } of tensors) {
    header.push(string(name), u32(shape.length), ...shape.map(u64), u32(F32_TENSOR), u64(offset));
    const bytes = aligned(Buffer.from(values.buffer));
    data.push(bytes);
    offset += bytes.length;
  }
  return Buffer.concat([aligned(Buffer.concat(header)), ...data]);
}
