export { ConductorError, type ConductorErrorCode } from "./conductor-error.js";
export type {
  CondenseContext,
  CondenseFn,
  MatchQuery,
  ModelCardRef,
  ModelMatcher,
} from "./contract/ports.js";
export {
  type SessionInfo,
  type SessionLock,
  TRANSCRIPT_ROLES,
  TRANSCRIPT_SCHEMA,
  type TranscriptEntry,
  type TranscriptRecord,
  type TranscriptRole,
  type TranscriptSchema,
  type TranscriptStore,
} from "./contract/transcript.js";
