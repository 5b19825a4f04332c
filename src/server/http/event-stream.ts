import type { Feed } from "../sessions/feed.js";

const HEARTBEAT_MS = 15_000;
const LONGEST_LIFETIME_MS = 24 * 60 * 60 * 1000;
const CHUNK_LENGTH = 65_536;

/** Gives the next piece of a stream: `undefined` if there is none yet, and `null` at the end. */
export type Pieces = () => string | undefined | null;

export type StreamSetting = {
  readonly feed: Feed;
  /** Aborts when the client leaves. */
  readonly signal?: AbortSignal;
  readonly lifetimeMs?: number;
  readonly headers?: Readonly<Record<string, string>>;
};

/**
 * An SSE response that holds its session open. Nothing is pushed: a piece is made only when the client
 * can take it, so a slow one costs a cursor and one chunk, and the turn never waits for it.
 */
export function eventStream(next: Pieces, setting: StreamSetting): Response {
  const { feed, signal, lifetimeMs = LONGEST_LIFETIME_MS } = setting;
  const encoder = new TextEncoder();
  // Sent at once, so that a client that has missed nothing still learns that it is connected.
  let heartbeatDue = true;
  let ended = false;
  let wake = (): void => undefined;

  const unwatch = feed.watch(() => wake());
  const expiry = setTimeout(end, lifetimeMs).unref();
  const heartbeat = setInterval(() => {
    heartbeatDue = true;
    wake();
  }, HEARTBEAT_MS).unref();
  signal?.addEventListener("abort", end);
  if (signal?.aborted) end();

  function end(): void {
    ended = true;
    clearTimeout(expiry);
    clearInterval(heartbeat);
    signal?.removeEventListener("abort", end);
    unwatch();
    wake();
  }

  function gather(): string {
    let text = "";
    while (text.length < CHUNK_LENGTH) {
      const piece = next();
      // A closed feed is read to its end first, which tells how its turn stopped.
      if (piece === null || (piece === undefined && feed.closed)) end();
      if (typeof piece !== "string") break;
      text += piece;
    }
    // Only when nothing is pending is the stream sure to be between two events.
    if (text === "" && heartbeatDue && !ended) text = ":\n\n";
    heartbeatDue = false;
    return text;
  }

  async function* chunks(): AsyncGenerator<Uint8Array> {
    while (!ended) {
      const text = gather();
      if (text) yield encoder.encode(text);
      else if (!ended)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
  }

  const headers = { "content-type": "text/event-stream", "x-accel-buffering": "no" };
  return new Response(streamOf(chunks(), end), { headers: { ...headers, ...setting.headers } });
}

/** A stream that asks its source for a chunk only when it is read. */
export function streamOf(
  source: AsyncIterator<Uint8Array>,
  onEnd?: () => void,
): ReadableStream<Uint8Array> {
  let cancelled = false;
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await source.next().catch((error: unknown) => {
          onEnd?.();
          throw error;
        });
        if (cancelled) return;
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel() {
        cancelled = true;
        onEnd?.();
      },
    },
    { highWaterMark: 0 },
  );
}
