import type { ImageBlock, ToolResultMessage } from "../contract.js";
import type { Tally } from "../reply/pricing.js";
import type { ReplyDraft } from "../reply/reply-draft.js";

export function dataUrl({ mimeType, data }: ImageBlock): string {
  return `data:${mimeType};base64,${data}`;
}

/** A result's text blocks as the one string that OpenAI's and Google's dialects take. */
export function resultText({ content }: ToolResultMessage): string {
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

/** Records counts from a dialect whose `prompt` includes what was read from or written to cache. */
export function countInclusive(reply: ReplyDraft, prompt: number | undefined, counts: Tally): void {
  const { input, cacheRead = 0, cacheWrite = 0 } = reply.tally;
  const whole = prompt ?? (input === undefined ? undefined : input + cacheRead + cacheWrite);
  const cached = (counts.cacheRead ?? cacheRead) + (counts.cacheWrite ?? cacheWrite);
  // A prompt smaller than its cached part was counted without it, as some relays for Claude do.
  const uncached = whole === undefined || whole < cached ? whole : whole - cached;
  reply.count({ ...counts, input: uncached });
}
