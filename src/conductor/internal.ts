// Not published: what the layers above share with this one.

export { toolRegistry } from "../capabilities/index.js";
export { checkFiles } from "../runtime/internal.js";
export { checkedMetadata } from "./check-options.js";
export { giveAnswer, MAX_ID_LENGTH } from "./commands/answers.js";
export {
  type ChatMessage,
  COMPARED,
  catchUp,
  type Forwarded,
  forwardedIn,
  forwarding,
  ONLY_DUE,
  type Verdict,
} from "./commands/forwarded.js";
export { parsedResult, readRunOptions } from "./commands/run.js";
export { SESSION_STATUSES } from "./contract/transcript.js";
export { type Alarm, SET_ALARM } from "./deadline-timer.js";
export { faultWith, LEFT, WITHDRAWN } from "./faults.js";
export { SessionLog } from "./log/fold.js";
export { storedResult } from "./log/standing.js";
export { type LogSummary, summarise, summaryIn } from "./log/summary.js";
export { type Delegation, OBSERVER, type Observer } from "./observers.js";
export { outlineOf, SignalFold } from "./signals/fold.js";
export { type AnySignal, isSessionSignal } from "./signals/publish.js";
export { describeAll, type Listed, type ListPlace, pageOf } from "./stores/paging.js";
export { readFrom, seekableRead } from "./stores/read-from.js";
export { removeSnapshots } from "./stores/removal.js";
export {
  isCrewRecord,
  isPrompt,
  isSettings,
  labelsOf,
  standingInfo,
} from "./stores/session-info.js";
export { FINAL_ANSWER } from "./turn/final-answer.js";
export { misfitOf, readAnswer } from "./wait-values.js";
