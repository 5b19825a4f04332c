import type { Dispatcher } from "../ports.js";
import { joined, withLength } from "./pieces.js";
import type { Receiver, Transport } from "./transport.js";

type Abort = (reason: Error) => void;

/** A transport that takes bytes straight from an undici dispatcher, with no stream between. */
export function dispatchTransport(dispatcher: Dispatcher): Transport {
  return (request, receiver) => {
    const { url, headers, body } = withLength(request);
    let abort: Abort | undefined;
    let cancelled = false;
    const cancel = (): void => {
      cancelled = true;
      abort?.(new Error("The request was cancelled."));
    };
    const onStart = (abortRequest: Abort): void => {
      abort = abortRequest;
      if (cancelled) cancel();
    };
    const options = {
      origin: url.origin,
      path: url.pathname + url.search,
      method: "POST",
      headers,
      body: body.length === 1 ? body[0] : body,
      // The gateway's idle timeout stands in for both.
      headersTimeout: 0,
      bodyTimeout: 0,
    };
    dispatcher.dispatch(options, handlerFor(batched(receiver), onStart));
    return cancel;
  };
}

/** Servers send each event as an HTTP chunk. Those that arrive together are decoded together. */
function batched(receiver: Receiver): Receiver {
  let waiting: Uint8Array[] = [];
  function flush(): void {
    const chunks = waiting;
    if (chunks.length === 0) return;
    waiting = [];
    receiver.data(joined(chunks));
  }
  return {
    start: receiver.start,
    data(bytes): void {
      if (waiting.push(bytes) === 1) void Promise.resolve().then(flush);
    },
    end(): void {
      flush();
      receiver.end();
    },
    fail(error): void {
      flush();
      receiver.fail(error);
    },
  };
}

/** The handler that undici has called up to version 7. */
function callbackHandler(receiver: Receiver, onStart: (abort: Abort) => void): object {
  return {
    onConnect: onStart,
    onHeaders(status: number, raw: readonly unknown[]): void {
      const header = (name: string): string | undefined =>
        raw.find((_, at) => at % 2 === 1 && String(raw[at - 1]).toLowerCase() === name)?.toString();
      if (status >= 200) receiver.start(status, header);
    },
    onData: receiver.data,
    onComplete: receiver.end,
    onError: receiver.fail,
  };
}

/** Speaks both of undici's handler interfaces, since a host's dispatcher may be of any version. */
function handlerFor(receiver: Receiver, onStart: (abort: Abort) => void): object {
  return {
    ...callbackHandler(receiver, onStart),
    onRequestStart: (controller: { abort: Abort }) => onStart((reason) => controller.abort(reason)),
    onResponseStart(_: unknown, status: number, headers: Record<string, unknown>): void {
      if (status >= 200) receiver.start(status, (name) => headers[name]?.toString());
    },
    onResponseData: (_: unknown, bytes: Uint8Array) => receiver.data(bytes),
    onResponseEnd: receiver.end,
    onResponseError: (_: unknown, error: unknown) => receiver.fail(error),
  };
}
