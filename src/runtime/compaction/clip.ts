import type { AgentMessage, ToolResultMessage } from "../../gateway/index.js";
import { fileLabel, filesOf, textOf, userMessage } from "../../gateway/internal.js";
import { clipMiddle } from "../../internal/index.js";
import { estimateTokens, IMAGE_TOKENS, sumOf, textTokens } from "../tokens.js";
import type { CompactorContext } from "./contract.js";

type PathOf = CompactorContext["pathOf"];

/** What is left of a stale result, and the least that is left of a recent one. */
export const CLIPPED_TOKENS = 300;

/** Saving fewer tokens than this is not worth it, and would clip a clipped result again. */
const MIN_SAVING = 150;

/** Keeps about `tokens` from the two ends of a text. */
export function clipText(text: string, tokens: number): string {
  const size = textTokens(text);
  return size <= tokens ? text : clipMiddle(text, Math.floor((text.length * tokens) / size));
}

const NOTE = "[This result was shortened to save context";

/** Whether a stale result is clipped, or was. */
export function isBulky(result: ToolResultMessage): boolean {
  return estimateTokens(result) > CLIPPED_TOKENS + MIN_SAVING || textOf(result).startsWith(NOTE);
}

function clipResult(result: ToolResultMessage, tokens: number, pathOf: PathOf): ToolResultMessage {
  const { details: _, content, files: __, ...rest } = result;
  const images = content.filter((block) => block.type === "image");
  const kept = images.slice(0, Math.floor(tokens / 2 / IMAGE_TOKENS));
  const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  const lost =
    images.length > kept.length ? `, without ${images.length - kept.length} image(s)` : "";
  const text = clipText(texts.join("\n"), tokens - kept.length * IMAGE_TOKENS);
  const gone = filesOf(result)
    .map((file) => ` The file ${fileLabel(file)} is left out.`)
    .join("");
  const advice = gone && " If you need it, take a part of it at a time.";
  const again = pathOf ? ` To see all of it again, read ${pathOf(result)}.` : "";
  const note = `${NOTE}${lost}.${clipText(gone, MIN_SAVING / 2)}${advice}${again}]`;
  return { ...rest, content: [{ type: "text", text: `${note}\n${text}` }, ...kept] };
}

/** A prompt with a note in place of its images and files. One that has none stays the same object. */
export function wordsOf(prompt: AgentMessage): AgentMessage {
  const { content, timestamp } = prompt;
  const images =
    typeof content === "string" ? 0 : content.filter(({ type }) => type === "image").length;
  const gone = filesOf(prompt).map((file) => `the file ${fileLabel(file)}`);
  if (images > 0) gone.unshift(`${images} image(s)`);
  if (gone.length === 0) return prompt;
  const note = `[Left out to save context: ${gone.join(", ")}.]`;
  return userMessage(`${textOf(prompt)}\n${note}`.trimStart(), undefined, timestamp);
}

/** Cuts each bulky tool result to about `tokens`. Every other message stays the same object. */
export function clipResults(
  messages: readonly AgentMessage[],
  tokens: number,
  pathOf: PathOf,
): AgentMessage[] {
  return messages.map((message) =>
    message.role === "toolResult" && estimateTokens(message) > tokens + MIN_SAVING
      ? clipResult(message, tokens, pathOf)
      : message,
  );
}

/** Clips the largest results, all to one size, so that the messages come to about `tokens`. */
export function fitResults(
  messages: readonly AgentMessage[],
  tokens: number,
  pathOf: PathOf,
): AgentMessage[] {
  const results = messages.filter(({ role }) => role === "toolResult");
  const sizes = results.map(estimateTokens).sort((a, b) => a - b);
  let room = tokens - sumOf(messages, estimateTokens) + sumOf(results, estimateTokens);
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(room / (sizes.length - index));
    if (size > share) return clipResults(messages, Math.max(share, CLIPPED_TOKENS), pathOf);
    room -= size;
  }
  return [...messages];
}
