import type {
  Decision,
  ForkOptions,
  InputOptions,
  QueueMode,
  SessionConductor,
} from "../../conductor/index.js";

/** It always has a `requestId`, which is what makes carrying it out twice harmless. */
export type InputCommand = {
  readonly kind: "submit" | "enqueue";
  readonly input: string;
  readonly mode: QueueMode;
  readonly options: InputOptions & { readonly requestId: string };
};

/** What any node may ask of a session. */
export type Command =
  | InputCommand
  | { readonly kind: "approve"; readonly id: string; readonly decision: Decision }
  | { readonly kind: "fork"; readonly entryId: string | null; readonly options?: ForkOptions }
  /** The first worker to read an abort adds the turn that it stops, and a successor stops no other. */
  | { readonly kind: "abort"; readonly turn?: string | null }
  | { readonly kind: "continue" | "clearQueue" };

/** Whether a worker that takes over may simply carry the command out again. */
export function isRepeatable({ kind }: Command): boolean {
  return kind !== "abort" && kind !== "clearQueue" && kind !== "fork";
}

/** Names the latest turn alike on every worker, also one that has to submit its input again. */
export function latestTurn(session: SessionConductor): string | null {
  const prompt = session.branch().findLast(({ role }) => role === "user");
  return prompt ? String(prompt.meta?.requestId ?? prompt.id) : null;
}

/** Finishes what an earlier worker began. A turn that failed stays failed, unless input waits. */
export async function carryOn(session: SessionConductor): Promise<void> {
  if (isBehind(session) && !isParked(session)) await session.continueTurn();
}

/**
 * Has its effect on the session before it returns, so that commands keep their order. The promise
 * follows the turn that it starts, if any, and rejects if the conductor refuses.
 */
export async function carryOut(session: SessionConductor, command: Command): Promise<unknown> {
  switch (command.kind) {
    case "submit":
    case "enqueue":
      return takeInput(session, command);
    case "approve":
      return session.pendingApprovals().some(({ id }) => id === command.id)
        ? session.resolveApproval(command.id, command.decision)
        : carryOn(session);
    case "continue":
      return session.continueTurn();
    case "clearQueue":
      return session.clearQueue();
    case "fork":
      return session.fork(command.entryId, command.options);
    case "abort": {
      if (command.turn !== undefined && command.turn !== latestTurn(session))
        return carryOn(session);
      // A turn whose worker died must be picked up to be closed. It stops before its first step.
      const closed = session.isInterrupted() ? session.continueTurn() : undefined;
      session.abort();
      return closed;
    }
  }
}

function takeInput(session: SessionConductor, command: InputCommand): unknown {
  const { kind, input, mode, options } = command;
  const deniesParked = kind === "submit" || mode === "steer";
  const mustWait = session.isBusy() || isBehind(session) || (isParked(session) && !deniesParked);
  if (!mustWait) return session.submit(input, options);

  // Unlike `submit`, this neither drops an interrupted turn nor overtakes the inputs that wait.
  const waiting = session.pendingCount();
  session.enqueue(input, mode, options);
  const isNew = session.pendingCount() > waiting;
  if (deniesParked && isNew && !session.isBusy() && isParked(session)) return session.abort();
  return carryOn(session);
}

function isBehind(session: SessionConductor): boolean {
  return !session.isBusy() && (session.isInterrupted() || session.pendingCount() > 0);
}

function isParked(session: SessionConductor): boolean {
  return session.pendingApprovals().length > 0;
}
