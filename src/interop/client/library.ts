import { isRecord } from "../../internal/index.js";
import type { McpPrompt, McpPromptMessage, McpResource, McpResourceContent } from "../contract.js";
import { blockOf } from "../convert/results.js";
import type { Fields } from "./connection.js";
import type { Member } from "./member.js";

const METHOD_NOT_FOUND = -32601;

function recordsIn(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

/** Those of the named fields that hold text. */
function textsOf<Name extends string>(entry: Fields, ...names: Name[]): { [Key in Name]?: string } {
  const present = names.filter((name) => typeof entry[name] === "string");
  return Object.fromEntries(present.map((name) => [name, entry[name]])) as {
    [Key in Name]?: string;
  };
}

function resourceOf(uri: unknown, entry: Fields): McpResource {
  return {
    uri: String(uri),
    name: String(uri),
    ...textsOf(entry, "name", "description", "mimeType"),
  };
}

/** Many servers have only one of the two resource lists. */
function noneIfUnknown(error: unknown): Fields[] {
  if (isRecord(error) && error.code === METHOD_NOT_FOUND) return [];
  throw error;
}

export function listResources(member: Member, signal?: AbortSignal): Promise<McpResource[]> {
  return member.ask(async (connection, options) => {
    if (!connection.offers("resources")) return [];
    const [fixed, templates] = await Promise.all([
      connection.list("resources/list", "resources", "uri", options).catch(noneIfUnknown),
      connection
        .list("resources/templates/list", "resourceTemplates", "uriTemplate", options)
        .catch(noneIfUnknown),
    ]);
    return [
      ...fixed.map((entry) => resourceOf(entry.uri, entry)),
      ...templates.map((entry) => ({
        ...resourceOf(entry.uriTemplate, entry),
        template: true as const,
      })),
    ];
  }, signal);
}

export async function readResource(
  member: Member,
  uri: string,
  signal?: AbortSignal,
): Promise<McpResourceContent[]> {
  const { contents } = await member.ask(
    (connection, options) => connection.request("resources/read", { uri }, options),
    signal,
  );
  return recordsIn(contents).map((part) => ({
    uri,
    ...textsOf(part, "uri", "mimeType"),
    ...(typeof part.blob === "string" ? { blob: part.blob } : { text: String(part.text ?? "") }),
  }));
}

export function listPrompts(member: Member, signal?: AbortSignal): Promise<McpPrompt[]> {
  const described = (entry: Fields): McpPrompt => ({
    name: String(entry.name),
    ...textsOf(entry, "description"),
  });
  return member.ask(async (connection, options) => {
    if (!connection.offers("prompts")) return [];
    const prompts = await connection.list("prompts/list", "prompts", "name", options);
    return prompts.map((prompt) => ({
      ...described(prompt),
      arguments: recordsIn(prompt.arguments).map((each) => ({
        ...described(each),
        required: each.required === true,
      })),
    }));
  }, signal);
}

export async function getPrompt(
  member: Member,
  params: Fields,
  signal?: AbortSignal,
): Promise<McpPromptMessage[]> {
  const { messages } = await member.ask(
    (connection, options) => connection.request("prompts/get", params, options),
    signal,
  );
  return recordsIn(messages).map(({ role, content }) => ({
    role: role === "assistant" ? role : "user",
    content: blockOf(content),
  }));
}
