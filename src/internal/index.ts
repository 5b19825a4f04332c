export { previewOf } from "./approval-preview.js";
export { byteOrderMark } from "./byte-order-mark.js";
export { sleep, untilAborted } from "./clock.js";
export { replyOf } from "./emissions.js";
export { type FileLock, tryLock } from "./file-lock.js";
export { adaptSchema } from "./foreign-schema.js";
export { splitFrontMatter } from "./front-matter.js";
export { idSource } from "./ids.js";
export { readJsonc } from "./jsonc-file.js";
export { keyedQueue } from "./keyed-queue.js";
export { keywordSearch } from "./keyword-search.js";
export {
  errorResult,
  OUTCOME_UNKNOWN,
  openCalls,
  spelledOut,
  textOf,
  toolCallsOf,
  userMessage,
} from "./messages.js";
export { metered } from "./metered.js";
export { ignoreMissing } from "./missing.js";
export { once } from "./once.js";
export { importPeer } from "./peers.js";
export { endGroup, signalGroup } from "./process-group.js";
export { readFrom, seekableRead } from "./read-from.js";
export { Recap } from "./recap.js";
export { listenForRedirect } from "./redirect-listener.js";
export {
  CREW_SCHEMA_PREFIX,
  isCrewRecord,
  isPrompt,
  isSettings,
  sessionInfo,
} from "./session-info.js";
export { openSchema, type Query, type Queryable } from "./sql-schema.js";
export { neutralise, showControls } from "./terminal-text.js";
export { clipMiddle, headOf, oneLine, tailOf } from "./text.js";
export { toolShare } from "./tool-share.js";
export { readTyped, sessionsCalled } from "./typed-input.js";
export { codeOf, isRecord, messageOf } from "./unknown.js";
export { addUsage, isUsage, NO_USAGE, occupancyOf, usageIn } from "./usage.js";
export { VERSION } from "./version.js";
