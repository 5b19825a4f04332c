import { crc32 } from "node:zlib";
import type { Failure } from "../../script.js";
import {
  type Answer,
  classify,
  type ErrorResponse,
  type ErrorTable,
  type Frames,
  HOLD,
  promptTokens,
  type Writer,
} from "./writer.js";

const STOP_REASONS = {
  stop: "end_turn",
  toolUse: "tool_use",
  length: "max_tokens",
  blocked: "content_filtered",
};

const ERRORS: ErrorTable = {
  auth: [403, "AccessDeniedException"],
  quota: [400, "ServiceQuotaExceededException"],
  rate_limit: [429, "ThrottlingException"],
  overload: [503, "ServiceUnavailableException"],
  timeout: [408, "ModelTimeoutException"],
  other: [400, "ValidationException"],
};

const STRING_HEADER = 7;
const FRAME_OVERHEAD = 16;

function uint(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

function checksummed(...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes, uint(crc32(bytes), 4)]);
}

function header([name, value]: [string, string]): Buffer[] {
  const key = [uint(name.length, 1), Buffer.from(name)];
  return [...key, uint(STRING_HEADER, 1), uint(value.length, 2), Buffer.from(value)];
}

/** One message of an AWS event stream. */
export function frame(kind: "event" | "exception", type: string, fields: object): Uint8Array {
  const named = {
    [`:${kind}-type`]: type,
    ":content-type": "application/json",
    ":message-type": kind,
  };
  const headers = Buffer.concat(Object.entries(named).flatMap(header));
  const payload = Buffer.from(JSON.stringify(fields));
  const total = FRAME_OVERHEAD + headers.length + payload.length;
  return checksummed(checksummed(uint(total, 4), uint(headers.length, 4)), headers, payload);
}

function* block(contentBlockIndex: number, deltas: readonly object[], start?: object): Frames {
  if (start) yield frame("event", "contentBlockStart", { contentBlockIndex, start });
  for (const delta of deltas)
    yield frame("event", "contentBlockDelta", { contentBlockIndex, delta });
  yield frame("event", "contentBlockStop", { contentBlockIndex });
}

function metadata({ usage }: Answer): Uint8Array {
  return frame("event", "metadata", {
    metrics: { latencyMs: 0 },
    usage: {
      inputTokens: usage.input,
      outputTokens: usage.output,
      cacheReadInputTokens: usage.cacheRead,
      cacheWriteInputTokens: usage.cacheWrite,
      totalTokens: promptTokens(usage) + usage.output,
    },
  });
}

function* frames(answer: Answer): Frames {
  const { thinking, text, failure } = answer;
  yield frame("event", "messageStart", { role: "assistant" });
  let index = 0;
  if (thinking !== undefined) {
    const deltas = [{ text: thinking }, { signature: answer.sign(thinking) }];
    yield* block(
      index++,
      deltas.map((reasoningContent) => ({ reasoningContent })),
    );
  }
  if (text.length > 0)
    yield* block(
      index++,
      text.map((delta) => ({ text: delta })),
    );
  yield HOLD;
  for (const { id, name, json } of answer.calls) {
    yield* block(index++, [{ toolUse: { input: json } }], { toolUse: { toolUseId: id, name } });
  }

  if (!failure) yield frame("event", "messageStop", { stopReason: STOP_REASONS[answer.ending] });
  if (failure?.kind === "transport") return;
  yield metadata(answer);
  if (!failure) return;
  // Inside a stream, an exception's name starts in lower case.
  const type = classify(ERRORS, failure).name.replace(/^./, (initial) => initial.toLowerCase());
  yield frame("exception", type, { message: failure.message });
}

function error(failure: Failure): ErrorResponse {
  const { status, name } = classify(ERRORS, failure);
  return { status, headers: { "x-amzn-errortype": name }, body: { message: failure.message } };
}

export const bedrockWriter: Writer = {
  contentType: "application/vnd.amazon.eventstream",
  frames,
  error,
  overflow: "Input is too long for requested model",
};
