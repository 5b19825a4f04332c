import { relative } from "node:path";
import type { ApprovalRequest, Decision } from "../../conductor/index.js";
import { isRecord, showControls } from "../../internal/index.js";
import type { OpenSession } from "../boot/open-session.js";
import { isInside, scopeOf } from "../boot/permissions.js";
import { diffStyle } from "../output/printer.js";
import type { Screen } from "../output/screen.js";
import type { LineEditor } from "./line-editor.js";

async function changeOf({
  oldText = "",
  newText,
  content,
}: Record<string, unknown>): Promise<string[]> {
  const { diffLines } = await import("diff");
  const [before, after] = [oldText, newText ?? content ?? ""].map((text) =>
    `${text}`.replaceAll("\r\n", "\n").replace(/(?<=[^\n])$/, "\n"),
  ) as [string, string];
  const parts = diffLines(before, after, { maxEditLength: 2000 }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return parts.flatMap(({ value, added, removed }) => {
    const mark = added ? "+" : removed ? "-" : " ";
    return value
      .split("\n")
      .slice(0, -1)
      .map((line) => mark + line);
  });
}

/** Shows all that the call would do. Nothing is cut short or hidden, since this is what is approved. */
async function present(screen: Screen, request: ApprovalRequest, workspace: string): Promise<void> {
  const { name, args, target } = request;
  const isChange = (name === "write" || name === "edit") && isRecord(args) && target !== undefined;
  if (!isChange) {
    screen.line(showControls(`Allow ${name}?`), "yellow");
    screen.line(showControls(target ?? JSON.stringify(args, null, 2)).replace(/^/gm, "  "), "bold");
    return;
  }
  const path = isInside(workspace, target) ? relative(workspace, target) : target;
  const extent = args.replaceAll ? ", at every occurrence" : "";
  screen.line(showControls(`Allow ${name} ${path}${extent}?`), "yellow");
  for (const line of await changeOf(args)) screen.line(`  ${showControls(line)}`, diffStyle(line));
}

/** Puts a call to the person at the terminal. Any other answer is a denial, with that reason. */
export async function askApproval(
  editor: LineEditor,
  { places, permissions }: OpenSession,
  request: ApprovalRequest,
  signal: AbortSignal,
): Promise<Decision> {
  await present(editor.screen, request, places.workspace);
  const scope = scopeOf(request).startsWith("`") ? "this command" : scopeOf(request);
  editor.screen.line(
    `y: yes · n: no · a: always allow ${scope} · or say what to do instead`,
    "dim",
  );
  const answer = (await editor.ask("? ", signal))?.trim() ?? "";
  if (/^a(lways)?$/i.test(answer)) permissions.alwaysAllow(request);
  if (/^(y(es)?|a(lways)?)$/i.test(answer)) return "allow";
  return /^(no?)?$/i.test(answer) ? "deny" : { deny: answer };
}
