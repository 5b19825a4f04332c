/// <reference path="./html-encoding-sniffer.d.ts" />
import { setImmediate as nextTurn } from "node:timers/promises";
import { createPlugin, streamHtmlToMarkdown } from "@mdream/js";
import sniffEncoding from "html-encoding-sniffer";
import { oneLine } from "../../internal/index.js";

/** A response's body, and what is known about it. */
export type Page = { readonly url: string; readonly contentType: string; readonly bytes: Buffer };

const SLICE_CHARS = 16_384;
const HEAD_BYTES = 2048;
const TEXTUAL = /^text\/|[/+](json|xml|javascript|yaml|x-yaml|toml|x-sh|x-ndjson)$/;
const UNLABELLED = /^(application\/octet-stream)?$/;
/** Dropped first, in one pass, since they are often most of a page. */
const UNSEEN = /<!--.*?(?:-->|$)|<(script|style)(?=[\s>])(?![^<>]{0,500}\/>).*?(?:<\/\1\s*>|$)/gis;
const CHARSET = /charset\s*=\s*["']?([\w.:-]+)/i;

/** An inline image is kilobytes of base64 that tell a model nothing. */
const withoutInlineImages = createPlugin({
  beforeNodeProcess: ({ node }) =>
    "attributes" in node && String(Object(node.attributes).src).startsWith("data:")
      ? { skip: true }
      : undefined,
});

/** Converts a slice at a time, so the deadline can fire and other sessions keep running. */
async function toMarkdown(
  html: string,
  origin: string,
  wanted: number,
  signal: AbortSignal,
): Promise<string> {
  let from = 0;
  const slices = new ReadableStream<string>({
    async pull(controller) {
      await nextTurn(undefined, { signal });
      // The converter rescans unfinished text with each slice, so a slice runs on to a tag.
      const nextTag = html.indexOf("<", from + SLICE_CHARS);
      const slice = html.slice(from, nextTag < 0 ? undefined : nextTag);
      from += slice.length;
      if (slice === "") controller.close();
      else controller.enqueue(slice);
    },
  });
  let markdown = "";
  for await (const piece of streamHtmlToMarkdown(slices, {
    origin,
    hooks: [withoutInlineImages],
  })) {
    markdown += piece;
    if (markdown.length > wanted) break;
  }
  return markdown;
}

/** A page as text, HTML as Markdown. It may stop once it has more than `wanted` characters. */
export async function pageText(page: Page, wanted: number, signal: AbortSignal): Promise<string> {
  const type = page.contentType.replace(/;.*/, "").trim().toLowerCase();
  const head = page.bytes.toString("latin1", 0, HEAD_BYTES);
  const isUnlabelled = UNLABELLED.test(type);
  if (isUnlabelled ? head.includes("\0") : !TEXTUAL.test(type)) {
    throw new Error(`It is ${oneLine(type, 80) || "binary data"}, and only text can be read.`);
  }
  const isHtml = isUnlabelled ? /^\s*<(!doctype )?html/i.test(head) : /\/x?html/.test(type);
  const encoding = sniffEncoding(page.bytes, {
    xml: !isHtml,
    transportLayerEncodingLabel: CHARSET.exec(page.contentType)?.[1],
    defaultEncoding: "UTF-8",
  });
  // Streaming drops a last character that the size cap cut in two.
  const text = new TextDecoder(encoding).decode(page.bytes, { stream: true });
  return isHtml ? toMarkdown(text.replace(UNSEEN, ""), page.url, wanted, signal) : text;
}
