import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { TRANSCRIPT_SCHEMA } from "../../../src/conductor/contract/transcript.js";
import { spawnScript } from "../../support/run-script.js";

export const DAMAGED = { schema: TRANSCRIPT_SCHEMA, kind: "damaged" };
export const CONFLICT = { code: "conflict" };

export const said = (text: string) => ({
  schema: TRANSCRIPT_SCHEMA,
  kind: "entry",
  role: "user",
  content: { role: "user", content: text, timestamp: 0 },
});

export const lines = (...records: unknown[]) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Starts writer.ts on a folder, and waits until it takes commands. */
export async function startWriter(dir: string) {
  const child = spawnScript(fileURLToPath(new URL("writer.ts", import.meta.url)), [dir]);
  const closed = once(child, "close");
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stderr.pipe(process.stderr, { end: false });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  await answers.next();
  const ask = async (command: string): Promise<string> => {
    child.stdin.write(`${command}\n`);
    return (await answers.next()).value;
  };
  return { child, closed, ask };
}
