import {
  ConductorError,
  type ConductorState,
  checkSessionId,
  type InputOptions,
  type QueueMode,
} from "../../conductor/index.js";
import type { Backbone } from "../backbone.js";
import { Bell } from "../bell.js";
import type { ClusterSession } from "../contract.js";
import { Follower } from "../signals/follower.js";
import { type AnySignal, Mirror } from "../signals/mirror.js";
import type { Command, InputCommand } from "./commands.js";
import { wake } from "./jobs.js";
import { reader, resetOf, resumeReader } from "./reader.js";

const FIRST_POLL_MS = 5;
const LAST_POLL_MS = 1000;

export async function openSession(
  backbone: Backbone,
  sessionId: string,
  onDisposed: () => void,
): Promise<ClusterSession> {
  checkSessionId(sessionId);
  const { inbox, store, onError } = backbone;
  const mirror = new Mirror(resetOf(await resumeReader(sessionId, undefined)), onError);
  const follower = new Follower(backbone, sessionId, mirror);
  await follower.start();
  /** Commands are stored one at a time behind this, so they keep their order unawaited. */
  let stored: Promise<unknown> = Promise.resolve();
  let disposal: Promise<void> | undefined;
  const waiting = new Set<Bell>();

  function requireOpen(): void {
    if (disposal) throw new ConductorError("disposed", "This session is disposed. Open it again.");
  }

  async function send(prepare: () => Command | Promise<Command>): Promise<void> {
    requireOpen();
    const added = stored.then(async () => {
      await inbox.add(sessionId, await prepare());
      // The command is safe by now. If this fails, a worker's sweep finds it.
      await wake(backbone, sessionId).catch(onError);
    });
    stored = added.catch(() => undefined);
    await added;
  }

  async function whenIdle(): Promise<ConductorState> {
    await stored;
    const bell = new Bell();
    waiting.add(bell);
    const unsubscribe = mirror.subscribe((signal) => {
      if (signal.kind === "state" && !signal.busy) bell.ring();
    }, true);
    try {
      for (let pause = LAST_POLL_MS; ; ) {
        requireOpen();
        const status = await inbox.status(sessionId).catch(onError);
        if (status === "empty" || status === "shelved") {
          await follower.catchUp(status === "shelved");
          return mirror.status.state;
        }
        // The last signals go out a moment before the inbox is emptied.
        pause = (await bell.wait(pause)) ? FIRST_POLL_MS : Math.min(pause * 2, LAST_POLL_MS);
      }
    } finally {
      unsubscribe();
      waiting.delete(bell);
    }
  }

  function dispose(): Promise<void> {
    disposal ??= stored.then(() => follower.stop()).finally(onDisposed);
    for (const bell of waiting) bell.ring();
    return disposal;
  }

  return {
    submit: (input, options) => send(() => inputCommand("submit", input, "followUp", options)),
    enqueue: (input, mode, options) => send(() => inputCommand("enqueue", input, mode, options)),
    clearQueue: () => send(() => ({ kind: "clearQueue" })),
    abort: () => send(() => ({ kind: "abort" })),
    continueTurn: () => send(() => ({ kind: "continue" })),
    resolveApproval: (id, decision) =>
      send(async () => {
        await reader().resolveApproval(id, decision);
        return { kind: "approve", id, decision };
      }),
    fork: (entryId, options) =>
      send(async () => {
        if (mirror.status.busy) {
          const message = "fork() cannot run while the session is busy. Await whenIdle() first.";
          throw new ConductorError("busy", message);
        }
        await (await resumeReader(sessionId, await store.read(sessionId))).fork(entryId);
        return { kind: "fork", entryId, options };
      }),

    subscribe(handler: (signal: never) => void, how?: { readonly detail: true }) {
      requireOpen();
      return mirror.subscribe(handler as (signal: AnySignal) => void, how?.detail === true);
    },
    snapshot: () => mirror.status.state,
    whenIdle,
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
}

function inputCommand(
  kind: InputCommand["kind"],
  input: string,
  mode: QueueMode = "followUp",
  options: InputOptions = {},
): InputCommand {
  reader().enqueue(input, mode, options);
  const requestId = options.requestId ?? crypto.randomUUID();
  return { kind, input, mode, options: { ...options, requestId } };
}
