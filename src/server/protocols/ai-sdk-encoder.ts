import type { ToolRow } from "../../view/index.js";
import type { Passage, TurnEvent } from "./turn-reader.js";
import type { TurnEncoder } from "./turn-stream.js";

/** The protocol cannot take text back, so a part that a retry replaced is marked for the UI to hide. */
const DISCARDED = { providerMetadata: { continuo: { discarded: true } } };
/** A retry may repeat a call's id, and the client then reuses its part. */
const KEPT = { providerMetadata: {} };

/** The AI SDK's UI message stream, version 1. A turn is one message, and each reply a step of it. */
export function uiMessageEncoder(deniedCalls: readonly string[] = []): TurnEncoder {
  const denied = new Set(deniedCalls);
  const dropped = new Set<string>();
  let step: string | undefined;

  function enter(replyId: string | undefined): object[] {
    if (replyId === step) return [];
    const chunks = [
      ...(step ? [{ type: "finish-step" }] : []),
      ...(replyId ? [{ type: "start-step" }] : []),
    ];
    step = replyId;
    return chunks;
  }

  function encode(event: TurnEvent): object[] {
    switch (event.type) {
      case "open":
        return [...enter(event.replyId), chunk(event.passage, "start")];
      case "words":
        return [{ ...chunk(event.passage, "delta"), delta: event.delta }];
      case "close":
        return [chunk(event.passage, "end")];
      case "discard":
        return event.passages.map((passage) => ({ ...chunk(passage, "end"), ...DISCARDED }));
      case "begin":
        return [
          ...enter(event.replyId),
          { ...call("input-start", event.row), ...(dropped.delete(event.row.callId) && KEPT) },
        ];
      case "args":
        return [
          { type: "tool-input-delta", toolCallId: event.row.callId, inputTextDelta: event.delta },
        ];
      case "drop": {
        const errorText = "The reply was cut off, so this call did not run.";
        dropped.add(event.row.callId);
        // The mark goes on the call and not on its error, where a retry could not take it off.
        return [
          { ...call("input-start", event.row), ...DISCARDED },
          { ...call("input-error", event.row), input: {}, errorText },
        ];
      }
      case "call":
        return [{ ...call("input-available", event.row), input: event.row.args }];
      case "approval": {
        const { approval, callId: toolCallId } = event.row;
        return [{ type: "tool-approval-request", toolCallId, approvalId: approval?.id }];
      }
      case "progress":
        return [
          {
            ...tool("output-available", event.row),
            output: { text: event.row.progress },
            preliminary: true,
          },
        ];
      case "result":
        return [
          denied.delete(event.row.callId)
            ? { type: "tool-output-denied", toolCallId: event.row.callId }
            : result(event.row),
        ];
    }
  }

  return {
    headers: { "x-vercel-ai-ui-message-stream": "v1" },
    start: () => [{ type: "start" }],
    encode,
    end({ fault, approvals }) {
      const finish = { type: "finish", finishReason: approvals.length > 0 ? "tool-calls" : "stop" };
      const isStop = fault?.kind === "aborted" && !fault.code;
      const failure = isStop ? { type: "abort" } : { type: "error", errorText: fault?.message };
      return [...enter(undefined), fault ? failure : finish, "[DONE]"];
    },
  };
}

function chunk({ id, channel }: Passage, stage: "start" | "delta" | "end"): object {
  return { type: `${channel === "text" ? "text" : "reasoning"}-${stage}`, id };
}

/** `providerExecuted` tells the client that the call is not its to run or answer. */
function tool(stage: string, { callId }: ToolRow): object {
  return { type: `tool-${stage}`, toolCallId: callId, dynamic: true, providerExecuted: true };
}

function call(stage: string, row: ToolRow): object {
  return { ...tool(stage, row), toolName: row.name };
}

function result(row: ToolRow): object {
  const { status, result: text = "", diff } = row;
  if (status === "failed") return { ...tool("output-error", row), errorText: text };
  return { ...tool("output-available", row), output: { text, diff } };
}
