import { defineTool, toolOutcome } from "../../capabilities/index.js";
import { clipMiddle } from "../../internal/index.js";
import type { AgentTool } from "../../runtime/index.js";
import type { McpFleet } from "../contract.js";
import { outcomeOf } from "../convert/results.js";

/** The tools with which a model reaches the resources of `servers`. */
export function resourceTools(
  fleet: McpFleet,
  servers: readonly string[],
  maxChars: number,
): AgentTool[] {
  const server = { type: "string", enum: servers };
  return [
    defineTool<{ server: string }>({
      name: "mcp_list_resources",
      description: "List the documents and data that an MCP server offers to read.",
      parameters: { type: "object", properties: { server }, required: ["server"] },
      readOnly: true,
      target: (args) => args.server,
      async execute(args, { signal }): Promise<string> {
        const resources = await fleet.resources(args.server, { signal });
        const lines = resources.map((resource) => JSON.stringify(resource));
        return clipMiddle(lines.join("\n"), maxChars) || "This server has no resources.";
      },
    }),
    defineTool<{ server: string; uri: string }>({
      name: "mcp_read_resource",
      description: "Read a resource of an MCP server. Fill in the {variables} of a template first.",
      parameters: {
        type: "object",
        properties: { server, uri: { type: "string" } },
        required: ["server", "uri"],
      },
      readOnly: true,
      target: (args) => `${args.server} ${args.uri}`,
      async execute(args, { signal }): Promise<unknown> {
        const parts = await fleet.readResource(args.server, args.uri, { signal });
        const content = parts.map((resource) => ({ type: "resource", resource }));
        return toolOutcome(outcomeOf({ content }, maxChars));
      },
    }),
  ];
}
