import { expectKind, listed } from "../workspace.js";
import type { FileCall } from "./call.js";
import { compareText, listing } from "./listing.js";

const MAX_ENTRIES = 1000;
const SUFFIX = { file: "", directory: "/", link: "@", other: "|" };

export type LsArgs = { readonly path?: string };

export async function run(_args: LsArgs, { workspace, place }: FileCall): Promise<string> {
  await expectKind(workspace, place, "directory");
  const entries = await workspace.fs.list(place.path);
  if (entries.length === 0) return `[${place.name} is empty.]`;
  const rows = entries
    .toSorted((a, b) => compareText(a.name, b.name))
    .slice(0, MAX_ENTRIES)
    .map(({ name, kind }) => listed(name) + SUFFIX[kind]);
  const advice = `Use find with a pattern to pick among all ${entries.length}.`;
  return listing(rows, entries.length > MAX_ENTRIES, advice);
}
