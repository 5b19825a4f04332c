import { diffLines as compareLines } from "diff";
import type { ApprovalRequest } from "../../conductor/index.js";
import { isRecord, showControls } from "../../internal/index.js";
import { style } from "../text/style.js";
import { wrap } from "../text/wrap.js";
import { diffLines } from "./diff.js";
import type { Layout } from "./fold.js";
import { shortPath } from "./tool.js";

/** What a person is asked. Nothing in it is cut short or hidden, since this is what they approve. */
export type Question = { readonly title: readonly string[]; readonly body: readonly string[] };

function changeLines(args: Record<string, unknown>, width: number): string[] {
  const [before, after] = [args.oldText ?? "", args.newText ?? args.content ?? ""].map((text) =>
    showControls(`${text}`.replaceAll("\r\n", "\n")).replace(/(?<=[^\n])$/, "\n"),
  ) as [string, string];
  const parts = compareLines(before, after, { maxEditLength: 2000 }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const lines = parts.flatMap(({ value, added, removed }) =>
    (value.match(/[^\n]*(?=\n)\n/g) ?? []).map((line) => ({
      text: (added ? "+" : removed ? "-" : " ") + line.slice(0, -1),
    })),
  );
  return diffLines(lines, width);
}

/** The target, and every argument that it does not already show. */
function callLines({ args, target }: ApprovalRequest, width: number): string[] {
  const fields = Object.entries(isRecord(args) ? args : { arguments: args })
    .filter(([, value]) => value !== target)
    .map(([key, value]) => showControls(`${key}: ${JSON.stringify(value, null, 2)}`));
  const lines = [...(target ? [style("bold", showControls(target))] : []), ...fields];
  return lines.flatMap((line) => wrap(line, width, { words: false }));
}

export function questionOf(request: ApprovalRequest, { width, workspace }: Layout): Question {
  const { name, args, target, origin } = request;
  const ask = (what: string): string[] =>
    wrap(style("bold", showControls(`Allow ${what}${origin ? ` for ${origin}` : ""}?`)), width);
  const isChange =
    isRecord(args) &&
    target !== undefined &&
    ((name === "write" && "content" in args) || (name === "edit" && "newText" in args));
  if (!isChange) return { title: ask(name), body: callLines(request, width) };
  const extent = args.replaceAll ? ", at every occurrence" : "";
  return {
    title: ask(`${name} ${shortPath(target, workspace)}${extent}`),
    body: changeLines(name === "write" ? { content: args.content } : args, width),
  };
}
