import { ConductorError } from "./conductor-error.js";
import type { ConductorState, StateAction } from "./contract/state.js";

/** The pure reducer behind every change of a conductor's state. Always returns a new frozen object. */
export function reduceState(state: ConductorState, action: StateAction): ConductorState {
  return Object.freeze(nextState(state, action));
}

function nextState(state: ConductorState, action: StateAction): ConductorState {
  switch (action.type) {
    case "phase":
      return { ...state, phase: action.phase };
    case "head":
      return { ...state, head: action.head };
    case "usage":
      return { ...state, usage: action.usage, contextTokens: action.contextTokens };
    case "model":
      return { ...state, modelId: action.modelId };
    case "fault":
      return { ...state, phase: "faulted", fault: action.fault };
    case "settled": {
      const { fault: _cleared, ...rest } = state;
      return { ...rest, phase: "idle" };
    }
    default:
      throw new ConductorError(
        "invalid_input",
        `Unknown state action ${JSON.stringify(action satisfies never)}.`,
      );
  }
}
