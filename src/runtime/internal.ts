// Not published: what the layers above share with this one.
export { errorOf } from "./agent-error.js";
export { triggerTokens } from "./compaction/gate.js";
export { isGateway, metered } from "./metered.js";
export { PARENT_KEYS, type SessionKeys, sessionKeys } from "./session-keys.js";
export { checkFiles, filesFor, unreadableBy } from "./step/check-file.js";
export { checkImage } from "./step/check-image.js";
export { checkedOutcome, checkOutcome, errorOutcome, refuseInvalid } from "./step/check-outcome.js";
export { type Clearance, clearances } from "./step/clearance.js";
export type { Admission, CallControl } from "./step/contract.js";
export { repairArguments } from "./step/repair-calls.js";
export { conversationOf, descriptorsOf } from "./step/request.js";
export { type Run, runStep, startRun } from "./step/run-step.js";
export { mapBySchema } from "./step/schema-walk.js";
