import type { AssistantMessage, Channel, Emission } from "../gateway/index.js";

type Source = AsyncIterable<Emission> & Partial<Pick<Channel, "forEach">>;

/** Follows a model's emissions to its reply, or rejects with its error. */
export async function replyOf(
  source: Source,
  listener?: (emission: Emission) => void,
): Promise<AssistantMessage> {
  let last: Emission | undefined;
  const take = (emission: Emission): void => {
    last = emission;
    listener?.(emission);
  };
  // A channel pushes, which spares a promise for every delta.
  if (source.forEach) await source.forEach(take);
  else for await (const emission of source) take(emission);

  if (last?.type === "done") return last.message;
  if (last?.type === "error") throw last.error;
  throw new Error('The model\'s stream ended without a "done" or "error" emission.');
}
