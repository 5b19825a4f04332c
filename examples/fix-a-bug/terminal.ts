import { styleText } from "node:util";
import type { SessionConductor } from "continuo";

type Style = Parameters<typeof styleText>[0];

const DIFF_STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan" };
let atLineStart = true;

/** Text from a model or a tool must not be able to drive the terminal. */
export function plain(text: string): string {
  return text.replaceAll("\r", "").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

function write(text: string, style?: Style): void {
  if (text === "") return;
  const coloured = style && process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(coloured ? styleText(style, plain(text)) : plain(text));
  atLineStart = text.endsWith("\n");
}

/** Prints a line of its own. */
export function print(text = "", style?: Style): void {
  write(`${atLineStart ? "" : "\n"}${text}\n`, style);
}

export function printDiff(patch: string): void {
  for (const line of patch.trimEnd().split("\n")) print(line, DIFF_STYLES[line.charAt(0)]);
}

/** Streams a session to the terminal: the reply as it comes, and a line for each finished call. */
export function narrate(session: SessionConductor): void {
  const labels = new Map<string, string>();
  session.subscribe(
    (signal) => {
      if (signal.kind === "text") write(signal.delta);
      if (signal.kind === "thinking") write(signal.delta, "dim");
      if (signal.kind === "retry") print(`Retrying: ${signal.fault.message}`, "yellow");
      if (signal.kind === "message" && signal.message.role === "assistant") {
        for (const call of signal.message.content.filter((block) => block.type === "toolCall")) {
          const { command, pattern, path } = call.arguments;
          labels.set(call.id, `${call.name} ${command ?? pattern ?? path ?? ""}`);
        }
      }
      if (signal.kind === "tool_end") {
        print(`  ${signal.ok ? "✓" : "✗"} ${labels.get(signal.id)}`, signal.ok ? "green" : "red");
      }
    },
    { detail: true },
  );
}
