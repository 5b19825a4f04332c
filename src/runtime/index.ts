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
