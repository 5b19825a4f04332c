import { isRecord, nestsDeeperThan, oneLine } from "../internal/index.js";
import type {
  AgentMessage,
  Attachment,
  ImageBlock,
  TextBlock,
  ToolCall,
  ToolResultMessage,
  UserMessage,
} from "./contract.js";

/** What the model is told about a call that was left without a result. */
export const OUTCOME_UNKNOWN =
  "The turn was interrupted before this call returned, so its outcome is unknown. " +
  "Check whether it took effect before you repeat it.";

/** A user message, with plain string content unless it has images. */
export function userMessage(
  text: string,
  images: readonly ImageBlock[] | undefined,
  timestamp: number,
  files?: readonly Attachment[],
): UserMessage {
  const words = text ? [{ type: "text", text } as const] : [];
  const content = images?.length ? [...words, ...images] : text;
  return { role: "user", content, ...(files?.length && { files }), timestamp };
}

/** What a user or a tool said, as blocks even if it is a plain string. */
export function blocksOf({
  content,
}: UserMessage | ToolResultMessage): readonly (TextBlock | ImageBlock)[] {
  if (typeof content !== "string") return content;
  return content ? [{ type: "text", text: content }] : [];
}

const NO_FILES: readonly Attachment[] = [];

/** The files that came with a message. A host may have used that field for something of its own. */
export function filesOf(message: AgentMessage): readonly Attachment[] {
  const files = message.role !== "assistant" && message.files;
  return files && isAttachmentList(files) ? files : NO_FILES;
}

/** Whether a value is a list of files, by their fields. Their bytes are not looked at. */
export function isAttachmentList(value: unknown): value is readonly Attachment[] {
  return Array.isArray(value) && Array.from(value).every(isAttachment);
}

function isAttachment(value: unknown): value is Attachment {
  if (!isRecord(value)) return false;
  const { data, mimeType, name = "" } = value;
  return [data, mimeType, name].every((field) => typeof field === "string");
}

/** A file's name for a sentence: quoted, on one line, and with nothing that could pass for a tag. */
export function fileLabel({ name }: Attachment): string {
  return name ? JSON.stringify(oneLine(name)).replaceAll("<", "\\u003c") : "without a name";
}

/** An error result that answers a call in place of its tool. */
export function errorResult(call: ToolCall, text: string, timestamp: number): ToolResultMessage {
  return {
    role: "toolResult",
    toolCallId: call.id,
    toolName: call.name,
    content: [{ type: "text", text }],
    isError: true,
    timestamp,
  };
}

/** The calls that a message makes, in order. */
export function toolCallsOf(message: AgentMessage): ToolCall[] {
  if (message.role !== "assistant") return [];
  return message.content.filter((block) => block.type === "toolCall");
}

/** The calls of the last reply that have no result, unless a user message has moved on from them. */
export function openCalls(messages: readonly AgentMessage[]): ToolCall[] {
  const answered = new Set<string>();
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as AgentMessage;
    if (message.role !== "toolResult") {
      return toolCallsOf(message).filter((call) => !answered.has(call.id));
    }
    answered.add(message.toolCallId);
  }
  return [];
}

/**
 * The error results that answer open calls without running them. `reasonFor` is asked in call
 * order what the model is told, and leaves a call open by giving nothing.
 */
export function closeOpenCalls(
  messages: readonly AgentMessage[],
  timestamp: number,
  reasonFor: (call: ToolCall) => string | undefined = () => OUTCOME_UNKNOWN,
): ToolResultMessage[] {
  return openCalls(messages).flatMap((call) => {
    const reason = reasonFor(call);
    return reason === undefined ? [] : errorResult(call, reason, timestamp);
  });
}

/** The call ids that are taken. */
export type UsedIds = { has(id: string): boolean; add(id: string): void; readonly size: number };

/** Takes a call's own id if it is legal and free, and otherwise the first free `spare`. */
export function claimCallId(
  id: string,
  used: UsedIds,
  legal = /./s,
  spare = (attempt: number): string => `call_${attempt}`,
): string {
  let claimed = id;
  // Starting at the count finds a free id at once, however often a server has repeated this one.
  for (let attempt = used.size; !legal.test(claimed) || used.has(claimed); attempt++) {
    claimed = spare(attempt);
  }
  used.add(claimed);
  return claimed;
}

/** A message's text blocks, joined. */
export function textOf({ content }: Pick<AgentMessage, "content">): string {
  if (typeof content === "string") return content;
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** Far more than any tool takes, and far less than overflows the stack of `JSON.stringify`. */
export const MAX_NESTING = 100;

const MAX_CALLS = 1000;

/** What is wrong with a reply that has come to so many calls, which only a runaway model makes. */
export function tooManyCalls(count: number): string | undefined {
  return count > MAX_CALLS
    ? `The reply made more than ${MAX_CALLS} tool calls, so none was run.`
    : undefined;
}

/** The call itself or, if its arguments could not be stored and sent back, a malformed one. */
export function withinNesting(call: ToolCall): ToolCall {
  if (!nestsDeeperThan(call.arguments, MAX_NESTING)) return call;
  const malformed = `The arguments were nested more than ${MAX_NESTING} levels deep.`;
  return { ...call, arguments: {}, malformed };
}

/**
 * Makes a hand-written reply or result whole: text in place of blocks is expanded, and each call
 * gets arguments that can be stored. Anything else comes back as the same object.
 */
export function spelledOut<T>(message: T): T {
  if (!isRecord(message) || message.role === "user") return message;
  const { content } = message;
  if (typeof content === "string")
    return { ...message, content: [{ type: "text", text: content }] };
  if (!Array.isArray(content) || content.every((block) => wholeBlock(block) === block))
    return message;
  return { ...message, content: content.map(wholeBlock) };
}

function wholeBlock(block: unknown): unknown {
  if (!isRecord(block) || block.type !== "toolCall") return block;
  return block.arguments === undefined
    ? { ...block, arguments: {} }
    : withinNesting(block as ToolCall);
}
