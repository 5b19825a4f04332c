import type { AgentMessage, AssistantMessage, Conversation } from "../../gateway/index.js";
import { textOf, toolCallsOf } from "../../gateway/internal.js";
import { headOf, isRecord } from "../../internal/index.js";
import { isCompleteReply } from "../cadence/replies.js";
import { BYTES_PER_TOKEN, estimateContext, textTokens } from "../tokens.js";
import type { CompactorContext, SummaryCompactorOptions } from "./contract.js";
import { type Plan, planCompaction } from "./plan.js";
import { summaryMessage } from "./summary-message.js";
import {
  lastEntryBreak,
  summaryConversation,
  summaryQuestion,
  transcriptOf,
} from "./summary-prompt.js";

/** Tokens for one summary request and its reply: the least to start from, and to shrink to. */
const FIRST_ROOM = 4000;
const LEAST_ROOM = 700;
const LEAST_CHUNK = 100;
const MAX_REPLY_TOKENS = 8192;
const WORDS = { least: 80, most: 1500, perBudgetToken: 0.08 };
/** A longer summary would leave the next request no room for more of the transcript. */
const SUMMARY_SHARE = 1 / 3;
/** How often a summary that runs too long is asked for again. */
const MAX_OVERRUNS = 2;

/** A summary so far, and the transcript that it does not cover yet. */
type Progress = { readonly summary: string | undefined; readonly rest: string };

/** What a request is sized by. `overruns` counts the summaries so far that ran too long. */
type Sizing = { readonly room: number; readonly budget: number; readonly overruns: number };

type Pass = {
  readonly conversation: Conversation;
  readonly maxTokens: number;
  readonly rest: string;
};

/** The start of a transcript within `tokens`, ending with a whole entry if that wastes little. */
function chunkOf(transcript: string, tokens: number): string {
  let chunk = headOf(transcript, tokens * BYTES_PER_TOKEN);
  while (textTokens(chunk) > tokens) chunk = headOf(chunk, Math.floor(chunk.length * 0.8));
  if (chunk.length === transcript.length) return chunk;
  const end = lastEntryBreak(chunk);
  return end > chunk.length / 2 ? chunk.slice(0, end) : chunk;
}

/** Gives `undefined` for a summary that ran too long. Part of one must never stand for a history. */
function wholeSummaryIn(reply: AssistantMessage, room: number): string | undefined {
  const { errorMessage, stopReason } = reply;
  const text = textOf(reply).trim();
  if (!isCompleteReply(reply)) throw new Error(`The summary failed: ${errorMessage ?? stopReason}`);
  if (stopReason === "length" || textTokens(text) > room * SUMMARY_SHARE) return undefined;
  if (text === "") throw new Error("The model returned an empty summary.");
  return text;
}

/** The next request that fits `room`, and the transcript that it leaves for later. */
function nextRequest(
  progress: Progress,
  { room, budget, overruns }: Sizing,
  instructions?: string,
): Pass {
  const usual = Math.min(MAX_REPLY_TOKENS, Math.floor(room / 4));
  const wanted = Math.min(budget * WORDS.perBudgetToken, usual / 2, WORDS.most);
  // A wordy model needs to be asked for less, and one that thinks first needs more tokens.
  const words = Math.round(Math.max(WORDS.least, wanted / 2 ** overruns));
  const maxTokens = Math.min(usual * 2 ** overruns, Math.floor(room / 2));
  // A summary written for a larger window is chunked like the rest, so that none of it is lost.
  const fits = textTokens(progress.summary ?? "") <= room * SUMMARY_SHARE;
  const earlier = fits ? progress.summary : undefined;
  const pending = fits
    ? progress.rest
    : `[earlier summary]\n${progress.summary}\n\n${progress.rest}`;

  const frame = { earlier, words, instructions };
  const taken = estimateContext(summaryConversation({ ...frame, transcript: "" })) + maxTokens;
  const transcript = chunkOf(pending, Math.max(LEAST_CHUNK, Math.floor(room - taken)));
  const conversation = summaryConversation({ ...frame, transcript });
  return { conversation, maxTokens, rest: pending.slice(transcript.length) };
}

/** Folds the transcript into one summary, a chunk at a time, each request given the last reply. */
async function summarise(
  plan: Extract<Plan, { kind: "summarise" }>,
  context: CompactorContext,
  { modelId, instructions }: SummaryCompactorOptions,
): Promise<AgentMessage> {
  const { budget, model, signal } = context;
  const window = Math.min(Math.max(budget, FIRST_ROOM), (model?.contextWindow ?? Infinity) * 0.9);
  let room = Math.max(LEAST_ROOM, window / Math.min(plan.density, 2));
  let progress: Progress = { summary: plan.earlier, rest: transcriptOf(plan.older, plan.requests) };
  let overruns = 0;
  while (overruns <= MAX_OVERRUNS) {
    signal.throwIfAborted();
    const sizing = { room, budget, overruns };
    const { conversation, maxTokens, rest } = nextRequest(progress, sizing, instructions);
    try {
      const reply = await context.complete(conversation, {
        ...(modelId && { modelId }),
        maxTokens,
      });
      signal.throwIfAborted();
      const summary = wholeSummaryIn(reply, room);
      if (summary === undefined) overruns++;
      else if (rest === "") return summaryMessage(summary, reply.timestamp);
      else progress = { summary, rest };
    } catch (error) {
      // The real window can be far smaller than the catalog says.
      if (!isRecord(error) || error.kind !== "overflow" || room <= LEAST_ROOM) throw error;
      room = Math.max(LEAST_ROOM, Math.min(room, estimateContext(conversation) + maxTokens) / 2);
    }
  }
  throw new Error(
    `The summary ran past its limit ${overruns} times. Try another model for summaries.`,
  );
}

/**
 * Has the model summarise the conversation where it stands, which costs a read of its cache and shows
 * it the results unclipped. Gives nothing if that yields no whole summary.
 */
async function summariseCached(
  count: number,
  { askCached, budget }: CompactorContext,
  { modelId, instructions }: SummaryCompactorOptions,
): Promise<AgentMessage | undefined> {
  if (!askCached || modelId) return undefined;
  const words = Math.max(WORDS.least, Math.min(budget * WORDS.perBudgetToken, WORDS.most));
  try {
    const reply = await askCached(summaryQuestion(Math.round(words), instructions), count);
    if (toolCallsOf(reply).length > 0 || textOf(reply).trim() === "") return undefined;
    const summary = wholeSummaryIn(reply, Math.max(budget, FIRST_ROOM));
    return summary === undefined ? undefined : summaryMessage(summary, reply.timestamp);
  } catch (error) {
    const kind = isRecord(error) && error.kind;
    if (kind === "overflow" || kind === "invalid_request") return undefined;
    throw error;
  }
}

/** Carries out the plan for a history. Rejects, having changed nothing, if the summary fails. */
export async function compactWithSummary(
  messages: readonly AgentMessage[],
  force: boolean,
  context: CompactorContext,
  options: SummaryCompactorOptions,
): Promise<readonly AgentMessage[]> {
  const plan = planCompaction(messages, { ...context, force, keepRatio: options.keepRatio });
  if (plan.kind === "ready") return plan.messages;
  // With no tail the last step is huge, and asking after it would write all of it to the cache.
  const cached =
    plan.tail.length > 0
      ? await summariseCached(messages.length - plan.tail.length, context, options)
      : undefined;
  const summary = cached ?? (await summarise(plan, context, options));
  return [summary, ...plan.reminder, ...plan.requests, ...plan.tail];
}
