import type { AppliedChanges } from "../../capabilities/index.js";
import { isRecord, messageOf } from "../../internal/index.js";
import type { AgentTool } from "../../runtime/index.js";
import { ConductorError } from "../conductor-error.js";
import { changesOf, type Effects, resultsOf, wayTo } from "../log/effects.js";
import type { Transcript } from "../log/transcript.js";
import type { Snapshots } from "../snapshots.js";
import type { WorkControl } from "../work-control.js";

type RewindParts = {
  readonly transcript: Pick<Transcript, "log">;
  readonly tools: readonly AgentTool[];
  readonly snapshots: Pick<Snapshots, "settle" | "withFiles"> | undefined;
  readonly workspace: string;
};

/** Gives the files the state that they had at an entry, all or none: by snapshots, and then by the tools' own records. */
export async function rewindFiles(
  target: string | null,
  work: WorkControl,
  { transcript, tools, snapshots, workspace }: RewindParts,
): Promise<void> {
  let applied: AppliedChanges | undefined;
  try {
    const fault = await snapshots?.settle(work);
    if (fault) throw new Error(fault.message);
    const { undone, redone } = wayTo(transcript.log, target);
    const rewinds = new Set(tools.flatMap(({ rewind }) => rewind ?? []));
    const isKept = (effects: Effects): boolean => snapshots !== undefined && effects.isKept;

    if (!snapshots && redone.length > 0)
      throw new Error(`"${target}" is not on the active branch.`);
    if (!snapshots && rewinds.size === 0)
      throw new Error("This session has no tool that can undo its changes.");
    if (
      resultsOf(redone.filter((it) => !isKept(it))).some(
        ({ details }) => isRecord(details) && details.undo,
      )
    )
      throw new Error(`The changes on the way to "${target}" were made without snapshots.`);
    const unchanged = undone.filter((it) => !isKept(it) || changesOf([it]).length === 0);
    if (unchanged.some(({ results }) => results.some(({ meta }) => meta?.undoDropped)))
      throw new Error("An afterTool hook dropped the record of how to undo a change.");

    const back = changesOf(undone).map(({ from, to }) => ({ from: to, to: from }));
    const changes = [...back.reverse(), ...changesOf(redone)];
    if (changes.length > 0)
      applied = await snapshots?.withFiles(work, (files) => files.apply(changes));
    const kept = new Set(resultsOf(undone.filter(isKept)));
    const results = resultsOf(undone);
    for (const rewind of rewinds)
      await rewind(
        results,
        workspace,
        (result, path) => kept.has(result) && applied?.covers(path) === true,
      );
  } catch (cause) {
    const stuck = await applied
      ?.undo()
      .catch((error: unknown) => ` Some were: ${messageOf(error)}`);
    const message = `The files were not restored. ${messageOf(cause)}${stuck ?? ""}`;
    throw new ConductorError("rewind_refused", message, { cause });
  }
}
