import type { SessionConductor } from "../../conductor/index.js";

/**
 * Calls back whenever a turn stands between two steps: every result is stored, and the model has
 * not been asked. A worker that stops there cuts no tool short and wastes no request.
 */
export function onStepBoundary(session: SessionConductor, callback: () => void): void {
  let stepEnded = false;
  let unstored: string | undefined;
  let modelIsNext = false;
  session.subscribe(
    (signal) => {
      if (signal.kind === "message") {
        unstored = signal.entryId;
        modelIsNext = signal.role !== "assistant";
        if (signal.role === "assistant") stepEnded = false;
        return;
      }
      if (signal.kind === "prompt" || signal.kind === "turn_end") stepEnded = true;
      else if (signal.kind === "persisted" && signal.entryId === unstored) unstored = undefined;
      else return;
      if (signal.kind !== "prompt" && stepEnded && modelIsNext && !unstored) callback();
    },
    { detail: true },
  );
}
