import { asText } from "../json.js";
import { stopFailure } from "../reply/classify.js";
import type { BlockDraft, ReplyDraft } from "../reply/reply-draft.js";

const CUT_OFF = /^(max_tokens|model_context_window_exceeded)$/;
const FAILED = /refusal|filter|guardrail|malformed|failed|timeout/;

/** Adds a piece of the signature of a thinking block. */
export function sign(block: BlockDraft, piece: string): void {
  if (piece) block.opaque = { signature: asText(block.opaque?.signature) + piece };
}

/** Ends a reply for one of the stop reasons that Messages and Converse share, or throws. */
export function endWith(reply: ReplyDraft, reason: string, detail?: string): void {
  reply.ending = CUT_OFF.test(reason) ? "length" : "stop";
  if (FAILED.test(reason)) throw stopFailure(reason, detail);
}
