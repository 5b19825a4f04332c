import type { ApprovalRequest } from "../../conductor/index.js";
import type { ToolRow } from "../../view/index.js";
import type { Passage, TurnEvent } from "./turn-reader.js";
import type { TurnEncoder, TurnEnd } from "./turn-stream.js";

type Run = {
  readonly threadId: string;
  readonly runId: string;
  readonly messages: readonly object[];
};
type Message = {
  id: string;
  role: string;
  content?: string;
  toolCallId?: string;
  toolCalls?: object[];
};

const ANSWER_SCHEMA = {
  type: "object",
  properties: { approved: { type: "boolean" }, reason: { type: "string" } },
  required: ["approved"],
};

/** AG-UI 1.0. A turn is one run, and an approval an interrupt. */
export function agUiEncoder({ threadId, runId, messages: earlier }: Run): TurnEncoder {
  /** What the client has made of this run, kept so that a snapshot can take a failed attempt back. */
  const made = new Map<string, Message>();

  function encode(event: TurnEvent): object[] {
    remember(made, event);
    switch (event.type) {
      case "open":
        return opening(event.passage);
      case "words": {
        const { id: messageId, channel } = event.passage;
        const type = channel === "text" ? "TEXT_MESSAGE_CONTENT" : "REASONING_MESSAGE_CONTENT";
        return [{ type, messageId, delta: event.delta }];
      }
      case "close":
        return closing(event.passage);
      case "discard": {
        const snapshot = { type: "MESSAGES_SNAPSHOT", messages: [...earlier, ...made.values()] };
        return [...event.passages.flatMap(closing), snapshot];
      }
      case "call": {
        const { callId: toolCallId, name: toolCallName, args } = event.row;
        return [
          { type: "TOOL_CALL_START", toolCallId, toolCallName, parentMessageId: event.replyId },
          { type: "TOOL_CALL_ARGS", toolCallId, delta: JSON.stringify(args) },
          { type: "TOOL_CALL_END", toolCallId },
        ];
      }
      case "result": {
        const { id: messageId, ...fields } = toolMessage(event.row);
        return [{ type: "TOOL_CALL_RESULT", messageId, ...fields }];
      }
      default:
        return [];
    }
  }

  function end({ fault, approvals }: TurnEnd): object[] {
    if (fault && (fault.kind !== "aborted" || fault.code)) {
      return [{ type: "RUN_ERROR", message: fault.message, code: fault.code ?? fault.kind }];
    }
    const outcome =
      approvals.length > 0
        ? { type: "interrupt", interrupts: approvals.map(interruptFor) }
        : { type: fault ? "cancelled" : "success" };
    return [{ type: "RUN_FINISHED", threadId, runId, outcome }];
  }

  return { start: () => [{ type: "RUN_STARTED", threadId, runId }], encode, end };
}

function remember(made: Map<string, Message>, event: TurnEvent): void {
  const message = (id: string, role: string): Message => {
    const known = made.get(id) ?? { id, role };
    made.set(id, known);
    return known;
  };
  if (event.type === "words") {
    const { id, channel } = event.passage;
    const words = message(id, channel === "text" ? "assistant" : "reasoning");
    words.content = (words.content ?? "") + event.delta;
  } else if (event.type === "call") {
    const { callId: id, name, args } = event.row;
    const reply = message(event.replyId, "assistant");
    const call = { id, type: "function", function: { name, arguments: JSON.stringify(args) } };
    reply.toolCalls = [...(reply.toolCalls ?? []), call];
  } else if (event.type === "result") {
    const result = toolMessage(event.row);
    made.set(result.id, result);
  } else if (event.type === "discard") {
    for (const { id } of event.passages) made.delete(id);
  }
}

function opening({ id: messageId, channel }: Passage): object[] {
  if (channel === "text") return [{ type: "TEXT_MESSAGE_START", messageId, role: "assistant" }];
  return [
    { type: "REASONING_START", messageId },
    { type: "REASONING_MESSAGE_START", messageId, role: "reasoning" },
  ];
}

function closing({ id: messageId, channel }: Passage): object[] {
  const types =
    channel === "text" ? ["TEXT_MESSAGE_END"] : ["REASONING_MESSAGE_END", "REASONING_END"];
  return types.map((type) => ({ type, messageId }));
}

function toolMessage({ key, entryId = key, callId, result = "" }: ToolRow): Message {
  return { id: entryId, role: "tool", toolCallId: callId, content: result };
}

function interruptFor({ id, callId, name, target }: ApprovalRequest): object {
  const message = target === undefined ? `Allow ${name}?` : `Allow ${name}: ${target}`;
  return { id, reason: "tool_call", toolCallId: callId, message, responseSchema: ANSWER_SCHEMA };
}
