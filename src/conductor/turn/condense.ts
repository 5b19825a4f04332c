import { FOLDER_NOTE_START, readerIn, resultPath } from "../../capabilities/internal.js";
import type {
  AgentMessage,
  AssistantMessage,
  Conversation,
  StreamOptions,
  TextBlock,
} from "../../gateway/index.js";
import {
  fileLabel,
  filesOf,
  replyOf,
  spelledOut,
  textOf,
  userMessage,
} from "../../gateway/internal.js";
import { clipMiddle, messageOf, untilAborted } from "../../internal/index.js";
import { estimateContext, estimateTokens, type Step } from "../../runtime/index.js";
import { conversationOf, triggerTokens } from "../../runtime/internal.js";
import { canExtend, recordedStep } from "../cache/warm-request.js";
import type { Config } from "../config.js";
import type { SessionConductorOptions } from "../contract/options.js";
import type { CondenseContext } from "../contract/ports.js";
import type { ConductorFault } from "../contract/state.js";
import type { TranscriptEntry } from "../contract/transcript.js";
import type { Engine } from "../engine/contract.js";
import { agentFault, faultWith } from "../faults.js";
import type { Transcript } from "../log/transcript.js";
import type { Replacement } from "../log/tree.js";
import { ASSUMED_WINDOW, type ModelChoice } from "../models/choice.js";
import type { SettingsReader } from "../settings.js";
import { isListOf, isLooseMessage } from "../shapes.js";
import type { Signals } from "../signals/derive.js";
import { mayRequest } from "./may-request.js";
import { isResend, type Remedy, type Retries } from "./retry.js";
import type { Allowance } from "./turn.js";

type CondenserParts = Pick<Config, "condense" | "invokeModel" | "gateway" | "onError"> &
  Pick<SessionConductorOptions, "autoCompact" | "compactAt" | "limits"> & {
    readonly transcript: Transcript;
    readonly settings: SettingsReader;
    readonly signals: Pick<Signals, "enter" | "batch" | "compacted">;
    readonly engine: Pick<Engine, "stepwise" | "canContinue" | "showHistory">;
    readonly retries: Retries;
    chooseModel(name: string): ModelChoice;
  };

const LARGE_INPUT_TOKENS = 1000;
const EXCERPT_LENGTH = 1000;

/** Why the history is being condensed. */
type Occasion = "threshold" | "asked" | "overflow";

/** Shortens what the model sees. The methods that return a boolean say whether anything changed. */
export class Condenser {
  #latest: Step | undefined;

  constructor(private readonly parts: CondenserParts) {}

  /** Notes the request that is about to go out, whose cache a summary may read. */
  sending(step: Step): void {
    this.#latest = step;
  }

  /** Condenses if the context is past its threshold. The request still fits, so a failure is not fatal. */
  async ifDue(turn: Allowance): Promise<void> {
    const { autoCompact, transcript, onError } = this.parts;
    if (this.#tokensWith(transcript.log.tree.branch.messages) > this.#window()) {
      this.#setAside((message, isLast) => !isLast && estimateTokens(message) > this.#window());
    }
    if (autoCompact === false || this.#endsInHugeInput()) return;
    const tokens = this.#tokensWith(transcript.log.tree.branch.messages);
    if (tokens <= Math.max(this.#threshold(), turn.condenseAgainAt)) return;
    await transcript.store();
    try {
      if (!turn.work.fault) await this.#condense(turn, "threshold");
      turn.condenseAgainAt = 0;
    } catch (error) {
      turn.condenseAgainAt = tokens * 1.1;
      if (!turn.work.fault) onError(error);
    }
  }

  async afterOverflow(turn: Allowance): Promise<boolean> {
    if (this.parts.autoCompact === false || this.#endsInHugeInput()) return false;
    return this.#condense(turn, "overflow");
  }

  /** After an overflow that nothing relieved, keeps a large input from failing every later turn too. */
  setAsideLargeInputs(): boolean {
    const large = Math.max(
      LARGE_INPUT_TOKENS,
      this.#tokensWith(this.parts.transcript.log.tree.branch.messages) / 4,
    );
    return this.#setAside((message) => estimateTokens(message) > large);
  }

  /** No summary could make room for it, so none is paid for. The provider has the last word. */
  #endsInHugeInput(): boolean {
    const last = this.parts.transcript.log.tree.branch.messages.at(-1);
    return last?.role === "user" && estimateTokens(last) > this.#window();
  }

  /** Puts an excerpt in place of the chosen ones among the inputs that no reply has answered. */
  #setAside(isChosen: (message: AgentMessage, isLast: boolean) => boolean): boolean {
    const { messages } = this.parts.transcript.log.tree.branch;
    const answered = messages.findLastIndex(({ role }) => role !== "user");
    const shorter = messages.map((message, at) =>
      at > answered && isChosen(message, at === messages.length - 1) ? excerptOf(message) : message,
    );
    if (shorter.every((message, at) => message === messages[at])) return false;
    this.#replaceHistory(shorter, "Set aside an input that was too large for the model.");
    return true;
  }

  now(turn: Allowance, instructions: string): Promise<boolean> {
    return this.#condense(turn, "asked", instructions);
  }

  /** Puts a note in place of the images that no reply has accepted yet, or else of all of them. */
  dropImages(): boolean {
    const { messages } = this.parts.transcript.log.tree.branch;
    for (const from of [messages.findLastIndex(({ role }) => role === "assistant"), 0]) {
      const stripped = messages.map((message, at) =>
        at < from ? message : withoutImages(message),
      );
      if (stripped.every((message, at) => message === messages[at])) continue;
      this.#replaceHistory(stripped, "Left out images that the provider refused.");
      return true;
    }
    return false;
  }

  /** Runs the host's `CondenseFn`, and logs its result. */
  async #condense(turn: Allowance, occasion: Occasion, instructions = ""): Promise<boolean> {
    const { condense, transcript, settings, signals } = this.parts;
    const { signal } = turn.work;
    const all = [...transcript.log.tree.branch.messages];
    const cut = this.#pinnedFrom(occasion);
    const [before, pinned] = [all.slice(0, cut), all.slice(cut)];

    const overhead = this.#tokensWith([]);
    const tokens = Math.max(0, this.#tokensWith(all) - overhead);
    const room = Math.max(this.#threshold() - overhead, this.#threshold() / 4);
    // A provider's refusal proves the window smaller than believed, whatever the catalog says.
    const budget = Math.ceil(occasion === "overflow" ? Math.min(room, tokens / 2) : room);

    signals.enter("condensing");
    const result = condense([...before], occasion !== "threshold", {
      signal,
      model: settings.current.model,
      tokens,
      budget,
      ...(instructions && { instructions }),
      complete: async (conversation, { modelId, maxTokens } = {}) => {
        const chosen = modelId ? this.parts.chooseModel(modelId) : settings.current;
        return await this.#complete(turn, chosen.modelId, conversation, {
          maxTokens,
          cache: false,
        });
      },
      askCached: occasion === "overflow" ? undefined : this.#askCached(turn, all),
      originOf: originsIn(transcript.log.tree.entriesInMemory),
      pathOf: readerIn(settings.current.tools) && resultPath,
      running: [...transcript.log.background.values()].map(
        ({ id, call, label }) => `${id} (${call.name}): ${label}`,
      ),
    });
    const after = await untilAborted(result, signal);
    if (!isListOf(after, isLooseMessage))
      throw new TypeError("A condenser must return a list of messages.");
    if (isUnchanged(before, after)) return false;
    if (after.length + pinned.length === 0)
      throw new TypeError("The condenser returned no messages.");

    const replacement = [...after.map(spelledOut), ...pinned];
    this.#replaceHistory(replacement, `Condensed ${all.length} messages to ${replacement.length}.`);
    signals.compacted();
    return true;
  }

  #askCached(turn: Allowance, history: readonly AgentMessage[]): CondenseContext["askCached"] {
    const { transcript } = this.parts;
    const step = this.#cachedStep(history);
    if (!step) return undefined;
    return (question, count) => {
      // What is newer than the cache would be written to it, so only what is needed is added.
      const messages = [
        ...history.slice(0, Math.max(count, step.messages.length)),
        userMessage(question, undefined, transcript.now()),
      ];
      const options = { ...step.settings, thinking: step.thinking, cacheKey: transcript.sessionId };
      return this.#complete(turn, step.modelId, conversationOf({ ...step, messages }), options);
    };
  }

  /** The request whose prompt is in the cache, if a question can be added to it. */
  #cachedStep(history: readonly AgentMessage[]): Step | undefined {
    const { transcript, settings, engine } = this.parts;
    const { log } = transcript;
    // An injected agent, which has a history of its own, also makes its own requests.
    if (engine.showHistory || !log.cache.isWarm(transcript.now())) return undefined;
    const fits = (step: Step | undefined): step is Step =>
      step?.modelId === settings.current.modelId && canExtend(step, history);
    if (fits(this.#latest)) return this.#latest;
    const recorded = recordedStep(log, settings.current);
    return fits(recorded) ? recorded : undefined;
  }

  /** A request beside the conversation, under the session's limits, retries and usage. */
  async #complete(
    turn: Allowance,
    modelId: string,
    conversation: Conversation,
    options: StreamOptions,
  ): Promise<AssistantMessage> {
    const { transcript, invokeModel, gateway, limits, retries } = this.parts;
    const { work } = turn;
    const request = { ...gateway, ...options, signal: work.signal, now: transcript.now };
    const tried: Remedy[] = [];
    while (mayRequest(turn, limits, transcript.log.usage)) {
      turn.requests++;
      try {
        const { adjustments } = transcript.log;
        const reply = await replyOf(
          invokeModel(modelId, conversation, { ...request, adjustments }),
        );
        if (!work.isOver) transcript.record({ kind: "spend", usage: reply.usage });
        return reply;
      } catch (error) {
        if (!work.isOver) retries.charge(error);
        const remedy = retries.remedyFor(error, tried);
        if (!isResend(remedy) || work.fault || work.isOver) throw error;
        tried.push(remedy);
        await retries.prepare(remedy, turn);
      }
    }
    throw new Error(work.fault?.message ?? "The turn has ended.");
  }

  #threshold(): number {
    const { compactAt, settings } = this.parts;
    return compactAt ?? triggerTokens({ ...ASSUMED_WINDOW, ...settings.current.model });
  }

  #window(): number {
    return (this.parts.settings.current.model ?? ASSUMED_WINDOW).contextWindow;
  }

  #tokensWith(messages: readonly AgentMessage[]): number {
    const { system, tools } = this.parts.settings.current;
    const trustFrom = this.parts.transcript.log.tree.branch.measuredFrom;
    return estimateContext({ system, tools, messages }, { trustFrom });
  }

  /** Where the messages begin that the engine has yet to act on, which no condenser may touch. */
  #pinnedFrom(occasion: Occasion): number {
    const { transcript, engine } = this.parts;
    const { tree } = transcript.log;
    const { messages } = tree.branch;
    if (tree.openCalls().length > 0)
      return messages.findLastIndex(({ role }) => role === "assistant");
    const needsPrompt = occasion !== "asked" && !(engine.stepwise && engine.canContinue);
    return needsPrompt && messages.at(-1)?.role === "user" ? messages.length - 1 : messages.length;
  }

  #replaceHistory(list: readonly AgentMessage[], summary: string): void {
    const { transcript, signals, engine } = this.parts;
    const ids = new Map(
      transcript.log.tree.entriesInMemory.map(({ content, id }) => [content, id]),
    );
    const messages: Replacement = list.map((message) => ids.get(message) ?? message);
    const { system, tools } = this.parts.settings.current;
    const tokens = estimateContext({ system, tools, messages: list }, { trustFrom: list.length });
    signals.batch(() => {
      const marker = userMessage(summary, undefined, transcript.now());
      transcript.append(marker, { role: "condense", meta: { messages, tokens } });
      engine.showHistory?.();
    });
  }
}

export function condenseFault(cause: unknown): ConductorFault {
  const message = `The history could not be condensed: ${messageOf(cause)}`;
  return faultWith({ code: "condense", ...agentFault(cause), message });
}

function originsIn(entries: readonly TranscriptEntry[]): CondenseContext["originOf"] {
  const notes = new Set(entries.flatMap(({ role, content }) => (role === "note" ? content : [])));
  return (message) => {
    if (!notes.has(message)) return "user";
    return textOf(message).startsWith(FOLDER_NOTE_START) ? "instructions" : "note";
  };
}

function isUnchanged(before: readonly AgentMessage[], after: readonly AgentMessage[]): boolean {
  if (before.length !== after.length) return false;
  return after.every(
    (message, at) =>
      message === before[at] || JSON.stringify(message) === JSON.stringify(before[at]),
  );
}

function excerptOf(input: AgentMessage): AgentMessage {
  const notice =
    "[This message was too large to send and was not answered. Only its two ends follow.]";
  const lost = filesOf(input).map((file) => `\n[The file ${fileLabel(file)} is left out.]`);
  return userMessage(
    `${notice}\n${clipMiddle(textOf(input) + lost.join(""), EXCERPT_LENGTH)}`,
    undefined,
    input.timestamp,
  );
}

const IMAGE_NOTE: TextBlock = {
  type: "text",
  text: "[An image was left out: the provider refused it.]",
};

function withoutImages(message: AgentMessage): AgentMessage {
  if (message.role === "assistant" || typeof message.content === "string") return message;
  if (!message.content.some(({ type }) => type === "image")) return message;
  const content = message.content.map((block) => (block.type === "image" ? IMAGE_NOTE : block));
  return { ...message, content };
}
