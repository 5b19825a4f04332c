export type { Activity, CrewEvent, CrewSignal } from "./contract/activity.js";
export type {
  Blocker,
  CrewReport,
  CrewState,
  KeptWorktree,
  Mail,
  MergeConflict,
  ReleaseCause,
  Setback,
  Ticket,
  TicketInit,
  TicketStatus,
  TicketVerdict,
} from "./contract/board.js";
export type { DelegateToolOptions, DelegationDetails } from "./contract/delegation.js";
export type {
  CrewDeps,
  CrewLimits,
  CrewMember,
  CrewOptions,
  TicketJob,
  WorktreeOptions,
} from "./contract/options.js";
export type { Crew } from "./contract.js";
export { createCrew } from "./create-crew.js";
export { CrewError, type CrewErrorCode } from "./crew-error.js";
export { delegateTool } from "./delegate/delegate-tool.js";
