import type { AgentMessage } from "../../gateway/index.js";
import { openCalls, toolCallsOf } from "../../gateway/internal.js";
import { isCompleteReply } from "../cadence/replies.js";
import { estimateTokens, sumOf } from "../tokens.js";
import { CLIPPED_TOKENS, clipResults, fitResults, wordsOf } from "./clip.js";
import type { CompactorContext } from "./contract.js";
import { inUseIn, isReminder, reminderOf } from "./in-use.js";
import { earlierSummary } from "./summary-message.js";

type Messages = readonly AgentMessage[];

/** Shares of the budget. A history should come down to this, to leave room for many steps. */
const TARGET = 0.6;
/** The latest step is clipped if it passes the first, down to the second. */
const HUGE_STEP = 0.5;
const CLIPPED_STEP = 0.35;
/** What the running turn's user messages before the latest may take. */
const EARLIER_REQUESTS = 0.25;
/** What the prompts of earlier turns may take. A short history spares a quarter of itself, or `least`. */
const RECENT_PROMPTS = { count: 10, share: 0.15, least: 2000 };
/** What the plan and skills may take, and what folders' instructions may. */
const IN_USE = 0.2;
const INSTRUCTIONS = 0.1;
/** Every later request pays for the tail, so by default it is the steps of the latest results. */
const TAIL = { results: 10, least: 0.1, most: 0.35 };

/** A summary costs money, and any change costs the provider's cache, so each must free this much. */
const SUMMARY_GAIN = { share: 0.2, tokens: 500 };
const CLIP_GAIN = 0.1;

export type PlanInput = Pick<
  CompactorContext,
  "tokens" | "budget" | "originOf" | "pathOf" | "running"
> & { readonly force: boolean; readonly keepRatio: number | undefined };

/** Either the history to use as it is, or its parts around a summary that is yet to be written. */
export type Plan =
  | { readonly kind: "ready"; readonly messages: Messages }
  | {
      readonly kind: "summarise";
      readonly earlier: string | undefined;
      /** Everything before the tail, in order, with bulky results clipped. */
      readonly older: Messages;
      /** Those of `older` that are also kept verbatim, or at least their words. */
      readonly requests: Messages;
      /** What is still in use, if anything is. It follows the summary. */
      readonly reminder: Messages;
      readonly tail: Messages;
      /** Reported tokens for each estimated one. */
      readonly density: number;
    };

function sizeOf(messages: Messages): number {
  return sumOf(messages, estimateTokens);
}

/** Where the longest tail within `tokens` starts. It holds whole steps, and at least the last. */
function tailStart(messages: Messages, tokens: number): number {
  let start = messages.length;
  let size = 0;
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as AgentMessage;
    size += estimateTokens(message);
    if (size > tokens && start < messages.length) break;
    if (message.role !== "toolResult") start = index;
  }
  return start;
}

/** The tokens that the steps of the latest results take up, or all of them if there are few. */
function recentSize(messages: Messages): number {
  let [size, results] = [0, 0];
  for (const message of messages.toReversed()) {
    size += estimateTokens(message);
    if (message.role === "toolResult") results++;
    else if (results >= TAIL.results) break;
  }
  return size;
}

/** The newest of some messages that fit `tokens`. */
function newestWithin(messages: Messages, tokens: number): AgentMessage[] {
  let room = tokens;
  return messages.toReversed().filter((message) => {
    if (estimateTokens(message) > room) return false;
    room -= estimateTokens(message);
    return true;
  });
}

/** What stays of each of the newest prompts within `tokens`. Attachments give way to anyone's words. */
function promptsWithin(prompts: Messages, tokens: number): Map<AgentMessage, AgentMessage> {
  const byWords = new Map(prompts.map((prompt) => [wordsOf(prompt), prompt]));
  const fitting = newestWithin([...byWords.keys()], tokens);
  let room = tokens - sizeOf(fitting);
  return new Map(
    fitting.map((words) => {
      const prompt = byWords.get(words) as AgentMessage;
      const extra = estimateTokens(prompt) - estimateTokens(words);
      if (extra > room) return [prompt, words];
      room -= extra;
      return [prompt, prompt];
    }),
  );
}

/** What stays of the user messages before `end`: the current request, recent prompts and instructions. */
function keptInputs(
  messages: Messages,
  end: number,
  room: number,
  { budget, originOf = () => "user" }: PlanInput,
): Map<AgentMessage, AgentMessage> {
  const from = (origin: string, list: Messages): Messages =>
    list.filter((message) => message.role === "user" && originOf(message) === origin);
  const request = from("user", messages).slice(-1);
  const latest = request[0] ? messages.lastIndexOf(request[0]) : messages.length;
  const answered = messages.findLastIndex(
    (message, index) =>
      index < latest && isCompleteReply(message) && toolCallsOf(message).length === 0,
  );
  const older = messages.slice(0, end);
  const turnRoom = budget * EARLIER_REQUESTS;
  const steered = promptsWithin(from("user", older.slice(answered + 1, latest)), turnRoom);
  // Notes give way to what the user said.
  const noteRoom = turnRoom - sizeOf([...steered.values()]);
  const prompts = from("user", older.slice(0, answered + 1)).slice(-RECENT_PROMPTS.count);
  const spare = Math.max(sizeOf(messages) / 4, RECENT_PROMPTS.least);
  const whole = [
    ...request,
    ...newestWithin(from("note", older.slice(answered + 1)), noteRoom),
    ...newestWithin(from("instructions", older), room * INSTRUCTIONS),
  ];
  return new Map([
    ...whole.map((message) => [message, message] as const),
    ...steered,
    ...promptsWithin(prompts, Math.min(room * RECENT_PROMPTS.share, spare)),
  ]);
}

/** The recent steps that stay, clipped only if the last is huge. */
function tailOf(messages: Messages, total: number, room: number, input: PlanInput): Messages {
  const { keepRatio } = input;
  const whole = Math.min(room, total);
  const keep = keepRatio
    ? whole * keepRatio
    : Math.max(whole * TAIL.least, Math.min(recentSize(messages), whole * TAIL.most));
  const start = tailStart(messages, keep);
  // Results that no reply has seen are not stale, though a note or a steer has come after them.
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  const hasUnseen = lastReply >= 0 && messages[lastReply + 1]?.role === "toolResult";
  const recent = messages.slice(hasUnseen ? Math.min(start, lastReply) : start);
  const tail =
    sizeOf(recent) > room * HUGE_STEP
      ? fitResults(recent, room * CLIPPED_STEP, input.pathOf)
      : recent;
  // A call's arguments cannot be clipped, so a finished step that still fills the budget goes too.
  const finished = tail.at(-1)?.role === "toolResult" && openCalls(tail).length === 0;
  if (sizeOf(tail) <= Math.max(room, SUMMARY_GAIN.tokens * 2)) return tail;
  return finished ? [] : tail.slice(start - messages.length);
}

/** Decides what to clip, summarise and keep. It is pure, and changes nothing unless that pays. */
export function planCompaction(messages: Messages, input: PlanInput): Plan {
  const { force, tokens, budget } = input;
  const total = sizeOf(messages);
  if (total === 0 || (!force && tokens <= budget)) return { kind: "ready", messages };

  // Estimates run low for dense text, so the reported size sets the scale.
  const density = Math.max(1, tokens / total);
  const room = Math.max(0, budget) / density;
  const earlier = earlierSummary(messages);
  const head = messages.slice(0, earlier === undefined ? 0 : isReminder(messages[1]) ? 2 : 1);
  const body = messages.slice(head.length);
  const tail = tailOf(body, total, room, input);
  const stale = body.slice(0, body.length - tail.length);
  const inUse = inUseIn(messages, room * IN_USE);
  const spared = new Set(inUse.flatMap(({ source, isTooLong }) => (isTooLong ? [] : [source])));
  const older = stale.flatMap((message) =>
    spared.has(message) ? message : clipResults([message], CLIPPED_TOKENS, input.pathOf),
  );

  const clipped = [...head, ...older, ...tail];
  const saved = total - sizeOf(clipped);
  const clippingPays = saved > (force ? 0 : total * CLIP_GAIN);
  const unsummarised: Plan = { kind: "ready", messages: clippingPays ? clipped : messages };
  if (!force && clippingPays && total - saved <= room * TARGET) return unsummarised;

  const current = keptInputs(body, older.length, room, input);
  const folded = older.filter((message) => current.get(message) !== message);
  const gain = Math.max((total - saved) * SUMMARY_GAIN.share, SUMMARY_GAIN.tokens / density);
  const replies = folded.filter(({ role }) => role === "assistant").length;
  const summaryPays =
    sizeOf(folded.filter((message) => !spared.has(message))) >= gain &&
    (earlier === undefined || replies > 1);
  // After a change to a smaller model, the earlier summary may be all that is left to shorten.
  const canShorten =
    folded.length > 0 || sizeOf(head.slice(0, 1)) > Math.max(room * TARGET, SUMMARY_GAIN.tokens);
  if (!(force ? canShorten : summaryPays)) return unsummarised;

  const requests = older.flatMap((message) => current.get(message) ?? []);
  const unseen = inUse.filter(
    ({ source }) => !source || !(tail.includes(source) || current.has(source)),
  );
  const reminder = reminderOf(unseen, [...head, ...stale], input);
  return { kind: "summarise", earlier, older, requests, reminder, tail, density };
}
