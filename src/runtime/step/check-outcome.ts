import type { ImageBlock, Model, TextBlock } from "../../gateway/index.js";
import { isAttachmentList, MAX_NESTING } from "../../gateway/internal.js";
import { clipMiddle, isRecord, messageOf, nestsDeeperThan } from "../../internal/index.js";
import type { AgentTool, ToolOutcome } from "../contract.js";
import { sumOf } from "../tokens.js";
import { checkFiles, unreadableBy } from "./check-file.js";
import { checkImage } from "./check-image.js";

const MAX_TEXT_LENGTH = 1_048_576;

/** An error result that says only `text`. */
export function errorOutcome(text: string): ToolOutcome {
  const clean = clipMiddle(text, MAX_TEXT_LENGTH).toWellFormed();
  return { content: [{ type: "text", text: clean }], isError: true };
}

/** The result of a call whose arguments do not fit its tool. One that offers no check takes any. */
export async function refuseInvalid(
  tool: AgentTool,
  args: unknown,
): Promise<ToolOutcome | undefined> {
  try {
    const problem = await tool.validate?.(args);
    return problem ? errorOutcome(problem) : undefined;
  } catch (error) {
    return errorOutcome(
      `This call did not run, as checking its arguments failed: ${messageOf(error)}`,
    );
  }
}

function checkBlock(block: unknown): TextBlock | ImageBlock | undefined {
  if (!isRecord(block)) return undefined;
  if (block.type === "image" && typeof block.data === "string") return checkImage(block.data);
  if (block.type !== "text" || typeof block.text !== "string") return undefined;
  return { type: "text", text: block.text.toWellFormed() };
}

function checkContent(blocks: readonly unknown[]): (TextBlock | ImageBlock)[] | undefined {
  const content = Array.from(blocks, checkBlock);
  if (!content.every((block) => block !== undefined)) return undefined;
  const texts = content.filter((block) => block.type === "text");
  if (sumOf(texts, ({ text }) => text.length) <= MAX_TEXT_LENGTH) return content;
  const text = clipMiddle(texts.map(({ text }) => text).join("\n"), MAX_TEXT_LENGTH);
  return [{ type: "text", text }, ...content.filter(({ type }) => type === "image")];
}

/** The content with its files or, if the model cannot be given them, with a note that says why. */
function withFiles(
  content: ToolOutcome["content"],
  given: unknown,
  model: Model | undefined,
): Pick<ToolOutcome, "content" | "files"> {
  const leftOut = (problem: string): Pick<ToolOutcome, "content"> => ({
    content: [...content, { type: "text", text: `[The files were left out. ${problem}]` }],
  });
  if (given === undefined) return { content };
  if (!isAttachmentList(given)) return leftOut("They are not a list of { data, mimeType, name }.");
  const files = checkFiles(given);
  if (typeof files === "string") return leftOut(files);
  const problem = unreadableBy(model, files);
  if (problem) return leftOut(`${problem} Extract the text instead, as with pdftotext.`);
  return files.length > 0 ? { content, files } : { content };
}

/** A JSON copy, so that the history is what a store gives back and the tool cannot change it. */
function checkDetails(name: string, details: unknown, report: (error: unknown) => void): unknown {
  try {
    const json: string | undefined = JSON.stringify(details);
    const copy: unknown = json === undefined ? undefined : JSON.parse(json);
    if (!nestsDeeperThan(copy, MAX_NESTING)) return copy;
    throw new RangeError(`they are nested more than ${MAX_NESTING} levels deep`);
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
  model?: Model,
): ToolOutcome {
  return (
    checkedOutcome(name, value, report, model) ??
    errorOutcome(
      `The "${name}" tool returned an invalid outcome: expected { content } with a list of text ` +
        "and image blocks. The call may still have taken effect.",
    )
  );
}

/** The same, or nothing if the value is no outcome. */
export function checkedOutcome(
  name: string,
  value: unknown,
  report: (error: unknown) => void,
  model?: Model,
): ToolOutcome | undefined {
  const content = isRecord(value) && Array.isArray(value.content) && checkContent(value.content);
  if (!content) return undefined;
  return {
    ...withFiles(content, value.files, model),
    details: checkDetails(name, value.details, report),
    isError: Boolean(value.isError),
    fatal: Boolean(value.fatal),
  };
}
