import type { ImageBlock, TextBlock } from "../../gateway/index.js";
import { clipMiddle, isRecord, messageOf } from "../../internal/index.js";
import type { ToolOutcome } from "../contract.js";
import { checkImage } from "./check-image.js";

const MAX_TEXT_LENGTH = 1_048_576;

/** An error result that says only `text`. */
export function failure(text: string): ToolOutcome {
  const clean = clipMiddle(text, MAX_TEXT_LENGTH).toWellFormed();
  return { content: [{ type: "text", text: clean }], isError: true };
}

function checkContent(blocks: readonly unknown[]): (TextBlock | ImageBlock)[] | undefined {
  const content: (TextBlock | ImageBlock)[] = [];
  let room = MAX_TEXT_LENGTH;
  for (const block of blocks) {
    if (!isRecord(block)) return undefined;
    if (block.type === "image" && typeof block.data === "string") {
      content.push(checkImage(block.data));
    } else if (block.type === "text" && typeof block.text === "string") {
      content.push({ type: "text", text: clipMiddle(block.text, room).toWellFormed() });
      room = Math.max(0, room - block.text.length);
    } else return undefined;
  }
  return content;
}

/** A JSON copy, so that the history is what a store gives back and the tool cannot change it. */
function checkDetails(name: string, details: unknown, report: (error: unknown) => void): unknown {
  try {
    const json: string | undefined = JSON.stringify(details);
    return json === undefined ? undefined : JSON.parse(json);
  } catch (cause) {
    const problem = `The details from "${name}" are not JSON and were dropped: ${messageOf(cause)}`;
    report(new TypeError(problem, { cause }));
    return undefined;
  }
}

/** Turns whatever came back for the tool `name` into an outcome that is safe to store and send. */
export function checkOutcome(
  name: string,
  value: unknown,
  report: (error: unknown) => void,
): ToolOutcome {
  const content = isRecord(value) && Array.isArray(value.content) && checkContent(value.content);
  if (!content) {
    return failure(
      `The "${name}" tool returned an invalid outcome: expected { content } with a list of text ` +
        "and image blocks. The call may still have taken effect.",
    );
  }
  return {
    content,
    details: checkDetails(name, value.details, report),
    isError: Boolean(value.isError),
    fatal: Boolean(value.fatal),
  };
}
