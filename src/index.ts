export {
  defineTool,
  type ToolBoxOptions,
  type ToolCollection,
  type ToolDefinition,
  toolBox,
} from "./capabilities/index.js";
export {
  type ConductorDeps,
  type ConductorState,
  createConductor,
  type DetailSignal,
  type SessionConductor,
  type SessionConductorOptions,
  type SessionSignal,
} from "./conductor/index.js";
export { VERSION } from "./internal/index.js";
export type { AgentTool, ToolContext } from "./runtime/index.js";
