import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Api } from "continuo/gateway";
import { APIS, framed, type Json } from "./wire.js";

const CORPUS =
  process.env.WIRE_CORPUS || fileURLToPath(new URL("../../../shared/wire-corpus", import.meta.url));

export type Recording = { name: string; api: Api; events: Json[]; bytes: Buffer; expected: Json };

/** Every recorded stream, framed as its provider sends it. */
export function recordings(): Recording[] {
  if (!existsSync(CORPUS)) {
    throw new Error(
      `There is no corpus of recorded streams at ${CORPUS}. Set WIRE_CORPUS to its folder.`,
    );
  }
  return APIS.flatMap((api) =>
    readdirSync(join(CORPUS, api))
      .filter((file) => file.endsWith(".jsonl"))
      .map((file) => load(api, file.slice(0, -".jsonl".length))),
  );
}

function load(api: Api, name: string): Recording {
  const base = join(CORPUS, api, name);
  const lines = readFileSync(`${base}.jsonl`, "utf8").split("\n").filter(Boolean);
  const events = lines.map((line) => JSON.parse(line));
  const bytes = existsSync(`${base}.bin`)
    ? readFileSync(`${base}.bin`)
    : framed(api, api === "openai-chat" ? [...events, "[DONE]"] : events);
  const expected = JSON.parse(readFileSync(`${base}.expected.json`, "utf8"));
  return { name: `${api}/${name}`, api, events, bytes, expected };
}

const PROOFS: Record<Api, (event: Json) => unknown[]> = {
  "anthropic-messages": ({ delta, content_block }) => [delta?.signature, content_block?.data],
  "openai-chat": ({ choices }) =>
    (choices?.[0]?.delta?.reasoning_details ?? []).flatMap((part: Json) => [
      part.signature,
      part.data,
    ]),
  "openai-responses": ({ type, item }) =>
    type === "response.output_item.done" ? [item.encrypted_content] : [],
  "google-generate": ({ candidates }) =>
    (candidates?.[0]?.content?.parts ?? []).map((part: Json) => part.thoughtSignature),
  "bedrock-converse": ({ contentBlockDelta }) => {
    const reasoning = contentBlockDelta?.delta?.reasoningContent;
    return [reasoning?.signature, reasoning?.redactedContent];
  },
};

/** The signatures and encrypted reasoning in a recording, found without the connectors' help. */
export function proofsIn({ api, events }: Recording): string[] {
  return events.flatMap(PROOFS[api]).filter(Boolean).map(String);
}
