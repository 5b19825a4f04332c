import type { WorkspaceSnapshots } from "../../capabilities/index.js";
import { hitRateOf } from "../../gateway/internal.js";
import type { ContextMeter } from "../cache/context-meter.js";
import { checkValue } from "../check-options.js";
import { ConductorError } from "../conductor-error.js";
import type { ContextUse } from "../contract/cost.js";
import type { ForkOptions } from "../contract/inputs.js";
import type { SessionStats } from "../contract/state.js";
import type { TranscriptEntry, TranscriptRole } from "../contract/transcript.js";
import type { SessionConductor } from "../contract.js";
import { SUPERSEDED, storeFault } from "../faults.js";
import { requireIdle } from "../lifecycle.js";
import { callIdsOf, causeOf } from "../log/archive.js";
import { changesOf, wayTo } from "../log/effects.js";
import type { Transcript } from "../log/transcript.js";
import { outcomeOf } from "../log/turns.js";
import type { Runner } from "../runner.js";
import type { SettingsReader } from "../settings.js";
import type { Snapshots } from "../snapshots.js";
import { type Condenser, condenseFault } from "../turn/condense.js";
import { closeCalls, placeNotes } from "../turn/open-calls.js";
import { newAllowance } from "../turn/turn.js";
import type { WorkControl } from "../work-control.js";
import type { Intake } from "./intake.js";
import { rewindFiles } from "./rewind.js";

type HistoryCommands = Pick<
  SessionConductor,
  "condense" | "fork" | "navigateTree" | "diff" | "entries" | "branch" | "stats"
>;

type HistoryParts = {
  readonly runner: Pick<Runner, "lifecycle" | "start">;
  readonly transcript: Transcript;
  readonly settings: SettingsReader;
  readonly contextMeter: ContextMeter;
  readonly condenser: Pick<Condenser, "now">;
  readonly intake: Pick<Intake, "isStarting">;
  readonly snapshots: Snapshots | undefined;
  readonly snapshotStore: WorkspaceSnapshots | undefined;
  readonly workspace: string;
};

/** The commands that read the history, or change it outside a turn. */
export function historyCommands(parts: HistoryParts): HistoryCommands {
  const { runner, transcript, settings, condenser, snapshots, workspace } = parts;

  async function condense(work: WorkControl, instructions: string): Promise<void> {
    if (transcript.isBlank) work.enter("running");
    else await work.claim(() => transcript.recordSettings());
    try {
      if (!work.fault) await condenser.now(newAllowance(work), instructions);
    } catch (error) {
      work.stop(condenseFault(error));
    }
    work.enter("closing");
    placeNotes(transcript);
    if (work.fault?.kind !== "persistence") await transcript.store();
  }

  async function moveLeaf(
    method: string,
    leaf: string | null,
    { restoreFiles }: ForkOptions = {},
  ): Promise<void> {
    requireIdle(runner.lifecycle, method, parts.intake.isStarting);
    if (!transcript.log.tree.has(leaf)) {
      const message = `The session has no entry "${leaf}". Take an id from entries().`;
      throw new ConductorError("unknown_entry", message);
    }
    await runner.start({
      kind: "fork",
      async run(work): Promise<void> {
        if (transcript.isBlank) return;
        try {
          transcript.log.tree.loadBranch(leaf);
        } catch (error) {
          return work.stop(storeFault(causeOf(error)));
        }
        if (restoreFiles) {
          await work.claim(() => transcript.recordSettings());
          if (work.fault) return;
          const { tools = [] } = settings.current;
          await rewindFiles(leaf, work, { transcript, tools, snapshots, workspace });
        }
        const isKept = restoreFiles && transcript.log.snapshot !== undefined;
        const fault = isKept ? await snapshots?.keep(work) : undefined;
        if (fault) work.stop(fault);
        await work.claim(() => {
          // Their results are what a later rewind can come forward to.
          if (isKept) closeCalls(transcript);
          transcript.record({ kind: "head", sessionId: transcript.sessionId, leaf });
          // Naming the leaf itself moves nothing, and yet leaves its turn behind.
          if (transcript.log.turn !== "settled")
            transcript.endTurn(
              transcript.log.unfinished || transcript.log.turn === "failed"
                ? { fault: outcomeOf(transcript.log.turns.current)?.fault ?? SUPERSEDED }
                : {},
            );
          closeCalls(transcript);
        });
      },
    });
  }

  async function diff(): Promise<string> {
    const { sessionId, log } = transcript;
    if (!parts.snapshotStore)
      throw new ConductorError("unsupported", "diff() needs deps.snapshots.");
    return parts.snapshotStore.diff(sessionId, changesOf(wayTo(log, null).undone));
  }

  return {
    async condense({ instructions = "" } = {}): Promise<void> {
      if (instructions !== "") checkValue("options.instructions", instructions);
      requireIdle(runner.lifecycle, "condense", parts.intake.isStarting);
      await runner.start({ kind: "condense", run: (work) => condense(work, instructions) });
    },
    fork: (entryId, options) => moveLeaf("fork", entryId, options),
    navigateTree: (nodeId) => moveLeaf("navigateTree", nodeId),
    diff,
    entries: () => plainEntries(transcript.log.tree.entries.values()),
    branch: () => plainEntries(transcript.log.tree.branch.entries),
    stats: () => statsOf(transcript, parts.contextMeter.measure()),
  };
}

/** Entries as the contract has them, without the fields of the records that they were read from. */
function plainEntries(entries: Iterable<TranscriptEntry>): TranscriptEntry[] {
  return Array.from(entries, ({ id, parent, role, content, createdAt, meta }) => ({
    id,
    parent,
    role,
    content,
    createdAt,
    ...(meta && { meta }),
  }));
}

function statsOf({ sessionId, log }: Transcript, context: ContextUse): SessionStats {
  const { entries } = log.tree.branch;
  const count = (role: TranscriptRole): number => entries.filter((it) => it.role === role).length;
  const { input, output, cacheRead, cacheWrite, totalTokens, cost } = log.usage;
  return {
    sessionId,
    userMessages: count("user"),
    assistantMessages: count("assistant"),
    toolCalls: entries.reduce((sum, entry) => sum + callIdsOf(entry).length, 0),
    toolResults: count("tool"),
    totalMessages: count("user") + count("assistant") + count("tool"),
    cost: cost.total,
    tokens: { input, output, cacheRead, cacheWrite, total: totalTokens },
    cache: {
      hitRate: hitRateOf(log.usage),
      misses: entries.flatMap(({ id }) => log.cache.misses.get(id) ?? []),
    },
    context,
  };
}
