export { sleep, untilAborted } from "./clock.js";
export { replyOf } from "./emissions.js";
export { idSource } from "./ids.js";
export {
  errorResult,
  OUTCOME_UNKNOWN,
  openCalls,
  textOf,
  toolCallsOf,
  userMessage,
} from "./messages.js";
export { clipMiddle, headOf, oneLine, tailOf } from "./text.js";
export { codeOf, isRecord, messageOf } from "./unknown.js";
export { addUsage, NO_USAGE, occupancyOf } from "./usage.js";
