import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { ImageBlock } from "../../gateway/index.js";

const text = z.string();
const resource = z.object({
  uri: text,
  mimeType: text.nullish(),
  text: text.optional(),
  blob: text.optional(),
});

/** The kinds of content that the agent says it takes. */
export const promptBlock = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text }),
  z.object({ type: z.literal("image"), data: text, mimeType: text }),
  z.object({ type: z.literal("resource_link"), uri: text }),
  z.object({ type: z.literal("resource"), resource }),
]);

type Block = z.infer<typeof promptBlock>;

/** Tools take paths, so a file is named by its path, with any selection such as `#L3:9`. */
function nameOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}

function mention(block: Block): string {
  if (block.type === "text") return block.text;
  if (block.type === "image") return "";
  return `@${nameOf(block.type === "resource" ? block.resource.uri : block.uri)}`;
}

function attachment(block: Block): string[] {
  if (block.type !== "resource" || block.resource.text === undefined) return [];
  const source = JSON.stringify(nameOf(block.resource.uri));
  return [`<attachment source=${source}>\n${block.resource.text}\n</attachment>`];
}

function imageOf(block: Block): ImageBlock[] {
  if (block.type === "image") return [block];
  if (block.type !== "resource") return [];
  const { blob: data, mimeType } = block.resource;
  return data && mimeType?.startsWith("image/") ? [{ type: "image", data, mimeType }] : [];
}

/** An editor's prompt as the conductor takes it: mentions in place, then what was attached. */
export function inputOf(blocks: readonly Block[]): { text: string; images: ImageBlock[] } {
  const images = blocks.flatMap(imageOf);
  const said = blocks
    .map(mention)
    .reduce(
      (all, next) =>
        /\S$/.test(all.slice(-1)) && /^\S/.test(next) ? `${all} ${next}` : all + next,
      "",
    );
  const whole = [said, ...blocks.flatMap(attachment)].join("\n\n").trim();
  return { text: whole || (images.length > 0 ? "See the attached image." : ""), images };
}
