export type { Agent, AgentConfig, AgentDeps } from "./agent-contract.js";
export { AgentError, type AgentErrorCode } from "./agent-error.js";
export { cadence, idleSnapshot } from "./cadence/cadence.js";
export type {
  CallBatch,
  FailingCall,
  PlannedCall,
  RunEffect,
  RunEvent,
  RunFault,
  RunInput,
  RunLimits,
  RunPhase,
  RunSnapshot,
  RunStep,
  ToolTraits,
} from "./cadence/contract.js";
export type {
  AgentEvent,
  AgentHooks,
  AgentLike,
  AgentStateLike,
  AgentTool,
  InvokeModel,
  ToolContext,
  ToolOutcome,
} from "./contract.js";
export { createAgent } from "./create-agent.js";
export { estimateContext, estimateTokens } from "./tokens.js";
