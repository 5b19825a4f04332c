import type { ToolOutcome } from "../../../runtime/index.js";
import { withLf } from "../text/lines.js";
import { differences } from "../text/splice.js";
import type { FileCall } from "./call.js";
import { assertWholeCharacters, openForChange, saveNew, saveRevision } from "./change.js";

export type WriteArgs = { readonly path: string; readonly content: string };

export async function run({ path, content }: WriteArgs, call: FileCall): Promise<ToolOutcome> {
  const { workspace, place } = call;
  if (path.endsWith("/"))
    throw new Error(`${path} names a directory. Write a file in it, and it will be created.`);
  assertWholeCharacters(content);
  if (!(await workspace.fs.stat(place.path)))
    return saveNew(call, content, `Created ${place.name}.`);

  const file = await openForChange(call);
  const body = file.encoding.bomBytes > 0 ? content.replace(/^\uFEFF/, "") : content;
  // Only the lines that differ are written, so the rest keep their own bytes and endings.
  // A file without a line break has no endings to keep.
  const splices = differences(file.text, file.text.includes("\n") ? withLf(body) : body);
  const report =
    splices.length > 0
      ? `Wrote ${place.name}.`
      : `${place.name} already has this content, line endings aside.`;
  return saveRevision(call, file, splices, report);
}
