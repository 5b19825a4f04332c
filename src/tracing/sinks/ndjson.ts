import { mkdir, open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Sink } from "../contract.js";

const SCHEMA = "continuo/segment@1";
const NEWLINE = 0x0a;

async function appendLines(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  const handle = await open(file, "a+", 0o600);
  try {
    // A line that a crash tore must not take the next one with it.
    const { size } = await handle.stat();
    const last = Buffer.of(NEWLINE);
    if (size > 0) await handle.read(last, 0, 1, size - 1);
    await handle.appendFile(last[0] === NEWLINE ? text : `\n${text}`);
  } finally {
    await handle.close();
  }
}

/** Appends one JSON line for each segment, to a file that only its owner can read. */
export function ndjsonSink(path: string): Sink {
  const file = resolve(path);
  /** Lines that arrive during a write go out together in the next. */
  let waiting: string[] = [];
  let latest: Promise<void> = Promise.resolve();

  function drain(): Promise<void> {
    const text = waiting.join("");
    waiting = [];
    return appendLines(file, text);
  }

  return {
    write(segment) {
      const first = waiting.push(`${JSON.stringify({ schema: SCHEMA, ...segment })}\n`) === 1;
      if (first) latest = latest.then(drain, drain);
      return latest;
    },
  };
}
