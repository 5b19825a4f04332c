import type { AgentMessage } from "../gateway/index.js";
import { isRecord } from "../internal/index.js";
import { toolName } from "./action-tool.js";
import type { SaasTool } from "./contract.js";

export const ENABLE = "saas_enable";
const SCHEMA = "continuo/saas-tools@1";

/** The definitions go into the transcript whole, so that a resume needs no request to restore them. */
export function enableDetails(tools: readonly SaasTool[]): unknown {
  return { schema: SCHEMA, tools };
}

function isTool(value: unknown): value is SaasTool {
  if (!isRecord(value) || !isRecord(value.parameters)) return false;
  const texts = [value.toolkit, value.slug, value.description];
  const takesObject = (value.parameters.type ?? "object") === "object";
  return takesObject && texts.every((text) => typeof text === "string");
}

/** The tools that a message enabled, if it did. */
export function enabledBy(message: AgentMessage): SaasTool[] {
  if (message.role !== "toolResult" || message.toolName !== ENABLE) return [];
  const { details } = message;
  const known = isRecord(details) && details.schema === SCHEMA;
  return known && Array.isArray(details.tools) ? details.tools.filter(isTool) : [];
}

/** The last `limit` distinct tools. Enabling one again makes it the newest. */
export function newest(tools: readonly SaasTool[], limit: number): SaasTool[] {
  const byName = new Map<string, SaasTool>();
  for (const tool of tools) {
    const name = toolName(tool);
    byName.delete(name);
    byName.set(name, tool);
  }
  return [...byName.values()].slice(-limit);
}
