import { isRecord, messageOf } from "../../internal/index.js";
import type { JsonSchema, ToolDescriptor } from "../contract.js";
import { wireName } from "../history/names.js";
import { portableSchema } from "../history/tool-schema.js";
import { configError } from "../providers/check.js";
import type { Attempt } from "./dialect.js";

/** The tools as any dialect takes them. The reply learns the real name of each that is renamed. */
export function offerTools({ conversation, reply }: Attempt): ToolDescriptor[] | undefined {
  if (!conversation.tools?.length) return undefined;
  return conversation.tools.map((tool, index) => {
    if (typeof tool?.name !== "string" || !isRecord(tool.parameters)) {
      throw configError(`Tool ${index} needs a name, and a JSON Schema object as its parameters.`);
    }
    const name = wireName(tool.name);
    if (name !== tool.name) reply.toolNames.set(name, tool.name);
    // Bedrock refuses an empty description.
    return {
      name,
      description: tool.description || tool.name,
      parameters: schemaOf(tool),
    };
  });
}

function schemaOf({ name, parameters }: ToolDescriptor): JsonSchema {
  try {
    return portableSchema(parameters);
  } catch (error) {
    throw configError(
      `The parameters of the tool "${name}" must be plain JSON: ${messageOf(error)}`,
    );
  }
}
