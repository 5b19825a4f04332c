import { createParser, type EventSourceMessage } from "eventsource-parser";
import { isRecord, utf8Decoder } from "../../internal/index.js";
import { GatewayError } from "../gateway-error.js";
import { type Fields, parseJson } from "../json.js";
import { streamFailure } from "../reply/classify.js";
import type { ReplyDraft } from "../reply/reply-draft.js";
import { argumentsText } from "./common.js";
import type { Decoder } from "./dialect.js";

/** The largest single event: bytes in a binary frame, characters in a server-sent event. */
export const MAX_EVENT_SIZE = 32 * 2 ** 20;

export function oversizedEvent(): GatewayError {
  const message =
    "The provider sent an event over the limit of 32 MiB. Check the provider's address.";
  return new GatewayError({ kind: "transport", retryable: false, message });
}

/** Skipping such an event could lose part of a reply unnoticed. */
export function damagedEvent(): GatewayError {
  return new GatewayError({
    kind: "transport",
    message: "The provider sent a damaged event. Try again.",
  });
}

/** A decoder of JSON events. */
export type JsonEvents = Decoder & {
  /** The text of a call's arguments, however the event that is being read holds them. */
  argumentsText(given: unknown): string;
};

/** Decodes server-sent events that each hold a JSON object. `onDone` hears of a `[DONE]` marker. */
export function jsonEvents(
  reply: ReplyDraft,
  onEvent: (event: Fields) => void,
  onDone?: () => void,
): JsonEvents {
  const decode = utf8Decoder();
  // An error, or the reply of a server that does not stream, comes as bare JSON outside any event.
  let stray = "";
  let source = "";
  let event: unknown;
  const parsed: EventSourceMessage[] = [];
  const parser = createParser({
    maxBufferSize: MAX_EVENT_SIZE,
    onEvent: (message) => parsed.push(message),
    onError({ type, line = "" }): void {
      stray += line;
      if (type === "max-buffer-size-exceeded" || stray.length > MAX_EVENT_SIZE)
        throw oversizedEvent();
    },
  });

  /** Parsing and reading are two loops, which take less to optimise than one with both inlined. */
  function feed(text: string): void {
    try {
      parser.feed(text);
    } finally {
      parsed.splice(0).forEach(read);
      // A slice keeps its whole chunk alive, and would get that promoted to the old heap.
      source = "";
    }
  }

  function read({ event: name, data }: EventSourceMessage): void {
    if (reply.closed) return;
    if (data.startsWith("[DONE]")) {
      onDone?.();
      return;
    }
    source = data;
    event = parseJson(data);
    if (name === "error") throw streamFailure(event ?? data);
    if (isRecord(event)) onEvent(event);
    else if (data.startsWith("{")) throw damagedEvent();
  }

  let first = true;
  return {
    push(bytes): void {
      const chunk = decode(bytes);
      feed(first ? chunk.replace(/^\ufeff/, "") : chunk);
      first &&= chunk === "";
    },
    end(): void {
      // The last event counts even without the blank line that should follow it.
      feed("\n\n");
      source = stray;
      event = parseJson(stray);
      for (const bare of [event].flat().filter(isRecord)) onEvent(bare);
    },
    argumentsText: (given) => argumentsText(given, event, source),
  };
}
