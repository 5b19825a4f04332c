import { dirname } from "node:path";
import type { ToolResultMessage } from "../../gateway/index.js";
import { messageOf } from "../../internal/index.js";
import type { FileToolOptions, Fs } from "./contract.js";
import { load } from "./load.js";
import { forget, inTurn } from "./shared-state.js";
import { digestOf, MAX_CHANGE_BYTES } from "./text/encoding.js";
import { isRecordedChange, type RecordedChange, undone } from "./undo.js";
import { locate, openWorkspace, type Place, type Workspace } from "./workspace.js";

/** A file's bytes now and after the rewind; `undefined` where it does not exist. */
type Restoration = {
  readonly place: Place;
  readonly now: Buffer | undefined;
  readonly wanted: Buffer | undefined;
  readonly newDirectories: number;
};

/** Takes back the writes and edits among `results`, all or none. Doing it twice is harmless. */
export async function rewind(
  options: FileToolOptions,
  results: readonly ToolResultMessage[],
  directory: string,
): Promise<void> {
  const workspace = await openWorkspace(options, directory);
  const histories = new Map<string, RecordedChange[]>();
  for (const { details } of results) {
    if (!isRecordedChange(details)) continue;
    const history = histories.get(details.path) ?? [];
    histories.set(details.path, history);
    history.push(details);
  }

  const work = async (): Promise<void> => {
    const plan: Restoration[] = [];
    for (const [path, history] of histories) plan.push(await planFile(workspace, path, history));
    await restore(workspace, plan);
  };
  // Every file's turn is taken, in one order for all, so that two rewinds cannot deadlock.
  const held = [...histories.keys()]
    .sort()
    .reduce((inner, path) => () => inTurn(workspace.fs, path, inner), work);
  await held();
}

async function planFile(
  workspace: Workspace,
  path: string,
  history: readonly RecordedChange[],
): Promise<Restoration> {
  const place = await locate(workspace, path);
  const refusal = (reason: string): Error =>
    new Error(`Cannot restore ${place.name}: ${reason}. No file was changed.`);
  const changed = refusal("it was changed by something other than write or edit");
  const stat = await workspace.fs.stat(path);
  if (place.path !== path || (stat && (stat.kind !== "file" || stat.size > MAX_CHANGE_BYTES)))
    throw changed;

  const now = stat && (await load(workspace.fs, place));
  const { undo: first } = history[0] as RecordedChange;
  const newDirectories = first.before === null ? first.directories : 0;
  let digest = now ? digestOf(now) : null;
  if (digest === first.before) return { place, now, wanted: now, newDirectories };

  let wanted = now;
  for (const change of history.toReversed()) {
    if (!wanted || digest !== change.digest) throw changed;
    wanted = undone(wanted, change.undo);
    digest = wanted ? digestOf(wanted) : null;
    if (digest !== change.undo.before) {
      throw refusal(
        wanted ? "its undo record is damaged" : "a change to it was too large to record",
      );
    }
  }
  return { place, now, wanted, newDirectories };
}

async function restore({ fs, roots }: Workspace, plan: readonly Restoration[]): Promise<void> {
  const done: Restoration[] = [];
  for (const step of plan.filter(({ now, wanted }) => now !== wanted)) {
    try {
      await put(fs, step.place, step.wanted);
      done.push(step);
    } catch (cause) {
      const outcome = await rollBack(fs, done);
      throw new Error(`Cannot restore ${step.place.name}: ${messageOf(cause)}. ${outcome}`, {
        cause,
      });
    }
  }
  for (const { place, newDirectories } of plan.toReversed()) {
    forget(fs, place.path);
    let directory = dirname(place.path);
    for (let left = newDirectories; left > 0 && !roots.includes(directory); left--) {
      // One that has since been given other files stays.
      await fs.remove(directory).catch(() => {});
      directory = dirname(directory);
    }
  }
}

async function rollBack(fs: Fs, done: readonly Restoration[]): Promise<string> {
  const stuck: string[] = [];
  for (const { place, now } of done) await put(fs, place, now).catch(() => stuck.push(place.name));
  return stuck.length === 0 ? "No file was changed." : `These stay restored: ${stuck.join(", ")}.`;
}

function put(fs: Fs, { path }: Place, bytes: Buffer | undefined): Promise<void> {
  return bytes ? fs.write(path, bytes) : fs.remove(path);
}
