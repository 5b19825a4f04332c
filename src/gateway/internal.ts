// Not published. Pure helpers on messages and usage, which any layer may use.

export { adjustmentIn, isAdjustment, stillHolding } from "./adjustments.js";
export { cacheTtlOf } from "./connectors/caching.js";
export { fingerprint } from "./history/names.js";
export {
  blocksOf,
  claimCallId,
  closeOpenCalls,
  errorResult,
  fileLabel,
  filesOf,
  isAttachmentList,
  MAX_NESTING,
  OUTCOME_UNKNOWN,
  openCalls,
  spelledOut,
  textOf,
  toolCallsOf,
  tooManyCalls,
  userMessage,
  withinNesting,
} from "./messages.js";
export { choiceProblem, forcesCall, settingsIn, settingsProblem } from "./model-settings.js";
export { MAX_FILE_BYTES, pdfProblem, pdfTokens } from "./pdf-limits.js";
export { isStandInKey, secretsInHeaders } from "./providers/secrets.js";
export { parseWritten, readArguments } from "./reply/read-arguments.js";
export { replyOf } from "./reply-of.js";
export {
  addUsage,
  CACHE_LIFETIME_MS,
  cachedOf,
  HOUR_WRITE_FACTOR,
  hitRateOf,
  isUsage,
  NO_USAGE,
  occupancyOf,
  promptOf,
  usageIn,
} from "./usage.js";
