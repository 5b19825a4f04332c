import type { OpenSnapshots, WorkspaceSnapshots } from "../capabilities/index.js";
import { codeOf, messageOf, untilAborted } from "../internal/index.js";
import type { AgentTool } from "../runtime/index.js";
import type { ConductorFault } from "./contract/state.js";
import { faultWith } from "./faults.js";
import type { Transcript } from "./log/transcript.js";
import type { WorkControl } from "./work-control.js";

/** The turn, rewind or background work for which files are kept. */
type Owner = Pick<WorkControl, "signal" | "isOver">;

type Failure = ConductorFault | undefined;

/** One call's side effect. Each method resolves to the fault that should stop its turn. */
export type Effect = {
  /** Keeps what it has done so far. */
  checkpoint(): Promise<Failure>;
  end(): Promise<Failure>;
};

/** What the calls of a turn, and of its sub-agents, ask of the snapshots. */
export type CallSnapshots = {
  /** Before any call: restores a workspace that is missing or behind. */
  ready(): Promise<Failure>;
  /** Before a side effect, which must not run if this gives a fault. */
  begin(tool: Pick<AgentTool, "delegates">): Promise<Effect | ConductorFault>;
};

type SnapshotParts = {
  readonly snapshots: WorkspaceSnapshots;
  readonly transcript: Pick<Transcript, "sessionId" | "log" | "writer" | "record">;
  readonly workspace: string;
  readonly sessionsDir: string | undefined;
  onError(error: unknown): void;
};

/**
 * Records a snapshot whenever a side effect begins or ends, one at a time. What changed while any
 * was running is the session's doing, and the rest a person's.
 */
export class Snapshots {
  readonly #running = new Set<{ readonly owner: Owner }>();
  #opened: { readonly owner: WeakRef<Owner>; readonly files: OpenSnapshots } | undefined;
  /** It never rejects. */
  #tail: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: SnapshotParts) {}

  for(owner: Owner): CallSnapshots {
    return {
      ready: async () => {
        if (this.parts.transcript.log.sharedSnapshot === undefined) return undefined;
        return this.withFiles(owner, async () => undefined).catch(snapshotFault);
      },
      begin: async ({ delegates }) => {
        const effect = { owner };
        let unshared: Failure;
        try {
          unshared = await this.#take(
            owner,
            delegates ? undefined : () => this.#running.add(effect),
          );
        } catch (error) {
          this.#running.delete(effect);
          return snapshotFault(error);
        }
        const take = async (change?: () => void): Promise<Failure> =>
          (await this.#take(owner, change).catch(snapshotFault)) ?? unshared;
        return { checkpoint: take, end: () => take(() => this.#running.delete(effect)) };
      },
    };
  }

  /** Ends what a crash, or a tool that outlived its turn, left running. */
  async settle(owner: Owner): Promise<Failure> {
    await this.#tail;
    for (const effect of this.#running) if (effect.owner === owner) this.#running.delete(effect);
    if (!this.parts.transcript.log.snapshot?.running || this.#isRunning()) return undefined;
    return this.keep(owner);
  }

  /** Records the files as they are. */
  keep(owner: Owner): Promise<Failure> {
    return this.#take(owner).catch(snapshotFault);
  }

  /** The workspace is looked at anew for each owner, as anything may have become of it in between. */
  withFiles<T>(owner: Owner, use: (files: OpenSnapshots) => Promise<T>): Promise<T> {
    const result = this.#tail.then(async () => {
      const { snapshots, transcript, workspace, sessionsDir, onError } = this.parts;
      if (!this.#opened || (this.#opened.owner.deref() !== owner && !this.#isRunning())) {
        const files = await snapshots.open({
          ...{ sessionId: transcript.sessionId, workspace, sessionsDir },
          latest: transcript.log.sharedSnapshot,
          warn: (message) => onError(Object.assign(new Error(message), { code: "snapshot" })),
        });
        this.#opened = { owner: new WeakRef(owner), files };
      }
      return use(this.#opened.files);
    });
    this.#tail = result.catch(() => undefined);
    return result;
  }

  /** Rejects if it could not be taken, and resolves to a fault if it could not be shared. */
  #take(owner: Owner, change?: () => void): Promise<Failure> {
    const { transcript } = this.parts;
    const { writer } = transcript;
    return this.withFiles(owner, async (files) => {
      const id = await files.take().finally(change);
      if (id === undefined) {
        // What changes from here on cannot be told from a person's work.
        const last = transcript.log.snapshot;
        if (last?.running && transcript.writer === writer) {
          const unshared = last.unshared && { unshared: last.unshared };
          transcript.record({ kind: "snapshot", id: last.id, running: false, ...unshared });
        }
        return undefined;
      }
      const failure = await untilAborted(files.share(), owner.signal).then(
        () => undefined,
        snapshotFault,
      );
      const running = this.#isRunning();
      if (transcript.writer === writer)
        transcript.record({ kind: "snapshot", id, running, ...(failure && { unshared: true }) });
      return owner.signal.aborted ? undefined : failure;
    });
  }

  #isRunning(): boolean {
    return [...this.#running].some(({ owner }) => !owner.isOver);
  }
}

function snapshotFault(cause: unknown): ConductorFault {
  const isLost = codeOf(cause) === "workspace_lost";
  const message = isLost ? messageOf(cause) : `The files' snapshot failed: ${messageOf(cause)}`;
  return faultWith({
    kind: "persistence",
    code: isLost ? "workspace_lost" : "snapshot",
    message,
    cause,
  });
}
