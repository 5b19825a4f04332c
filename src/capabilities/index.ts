export type {
  Policy,
  PolicyContext,
  SchemaIssue,
  SchemaResult,
  Shell,
  ShellOptions,
  ToolDefinition,
  TypedSchema,
  Verdict,
} from "./contract.js";
export { defineTool } from "./define-tool.js";
export { type ToolRegistry, toolRegistry } from "./registry.js";
export { type ToolOutcomeInit, toolOutcome } from "./tool-outcome.js";
