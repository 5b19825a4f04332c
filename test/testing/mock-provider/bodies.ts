import type { Api } from "continuo/gateway";

/** A turn of a conversation, to be written in any dialect without the connectors' help. */
export type Step =
  { user: string } | { say: string } | { call: string; name?: string } | { result: string };

type Spelling = {
  user(text: string): object;
  say(text: string): object;
  call(id: string, name: string): object;
  result(id: string): object;
  body(turns: object[], tools: { name: string; schema: object }[]): object;
};

const SPELLINGS: Record<Api, Spelling> = {
  "anthropic-messages": {
    user: (content) => ({ role: "user", content }),
    say: (text) => ({ role: "assistant", content: [{ type: "text", text }] }),
    call: (id, name) => ({
      role: "assistant",
      content: [{ type: "tool_use", id, name, input: {} }],
    }),
    result: (id) => ({
      role: "user",
      content: [{ type: "tool_result", tool_use_id: id, content: "ok" }],
    }),
    body: (messages, tools) => ({
      model: "m",
      max_tokens: 2000,
      messages,
      tools: tools.map(({ name, schema }) => ({ name, input_schema: schema })),
    }),
  },
  "openai-chat": {
    user: (content) => ({ role: "user", content }),
    say: (content) => ({ role: "assistant", content }),
    call: (id, name) => ({
      role: "assistant",
      content: null,
      tool_calls: [{ id, type: "function", function: { name, arguments: "{}" } }],
    }),
    result: (id) => ({ role: "tool", tool_call_id: id, content: "ok" }),
    body: (messages, tools) => ({
      model: "m",
      messages,
      tools: tools.map(({ name, schema }) => ({
        type: "function",
        function: { name, parameters: schema },
      })),
    }),
  },
  "openai-responses": {
    user: (content) => ({ role: "user", content }),
    say: (text) => ({ role: "assistant", content: [{ type: "output_text", text }] }),
    call: (id, name) => ({ type: "function_call", call_id: id, name, arguments: "{}" }),
    result: (id) => ({ type: "function_call_output", call_id: id, output: "ok" }),
    body: (input, tools) => ({
      model: "m",
      input,
      tools: tools.map(({ name, schema }) => ({ type: "function", name, parameters: schema })),
    }),
  },
  "google-generate": {
    user: (text) => ({ role: "user", parts: [{ text }] }),
    say: (text) => ({ role: "model", parts: [{ text }] }),
    call: (id, name) => ({ role: "model", parts: [{ functionCall: { id, name } }] }),
    result: (id) => ({
      role: "user",
      parts: [{ functionResponse: { id, name: "read", response: { output: "ok" } } }],
    }),
    body: (contents, tools) => ({
      contents,
      tools: [
        { functionDeclarations: tools.map(({ name, schema }) => ({ name, parameters: schema })) },
      ],
    }),
  },
  "bedrock-converse": {
    user: (text) => ({ role: "user", content: [{ text }] }),
    say: (text) => ({ role: "assistant", content: [{ text }] }),
    call: (toolUseId, name) => ({
      role: "assistant",
      content: [{ toolUse: { toolUseId, name, input: {} } }],
    }),
    result: (toolUseId) => ({
      role: "user",
      content: [{ toolResult: { toolUseId, content: [{ text: "ok" }] } }],
    }),
    body: (messages, tools) => ({
      messages,
      toolConfig: {
        tools: tools.map(({ name, schema }) => ({
          toolSpec: { name, inputSchema: { json: schema } },
        })),
      },
    }),
  },
};

export const APIS = Object.keys(SPELLINGS) as Api[];
export const READ = { name: "read", schema: { type: "object" } as object };

/** A request body. A `raw` step goes in as it is. */
export function bodyOf(api: Api, steps: (Step | { raw: object })[], tools = [READ]): object {
  const spell = SPELLINGS[api];
  const turns = steps.map((step) => {
    if ("raw" in step) return step.raw;
    if ("user" in step) return spell.user(step.user);
    if ("say" in step) return spell.say(step.say);
    return "call" in step ? spell.call(step.call, step.name ?? "read") : spell.result(step.result);
  });
  return spell.body(turns, tools);
}
