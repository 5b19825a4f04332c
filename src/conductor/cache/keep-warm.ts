import {
  type AssistantMessage,
  type CacheTtl,
  GatewayError,
  type Usage,
} from "../../gateway/index.js";
import {
  addUsage,
  CACHE_LIFETIME_MS,
  cachedOf,
  cacheTtlOf,
  NO_USAGE,
  promptOf,
  replyOf,
} from "../../gateway/internal.js";
import { messageOf } from "../../internal/index.js";
import { conversationOf, descriptorsOf } from "../../runtime/internal.js";
import { NO_CALLER } from "../async-context.js";
import type { Config } from "../config.js";
import { type Alarm, SET_ALARM } from "../deadline-timer.js";
import type { RequestWatcher, SentRequest } from "../engine/contract.js";
import { limitReached } from "../limits.js";
import { deadlineOf } from "../log/journal.js";
import { pendingIn } from "../log/pending.js";
import type { Fact } from "../log/records.js";
import type { Transcript } from "../log/transcript.js";
import type { Branch } from "../log/tree.js";
import type { Settings, SettingsReader } from "../settings.js";
import { readFrom } from "../stores/read-from.js";
import { intervalOf, MARGIN_MS, type Pause, pays, type Stakes, stakesOf } from "./worth.js";

type KeepWarmParts = {
  readonly config: Config;
  readonly transcript: Transcript;
  readonly settings: SettingsReader;
};

/** The request whose prompt is in the cache, and what must stay as it is for the next one to read it. */
type Cached = SentRequest & {
  readonly settings: Settings;
  readonly messages: Branch["messages"];
  /** The model that had taken over its turn, if one had. The next turn is not for that model. */
  readonly fallback: string | undefined;
  readonly cacheTtl: CacheTtl;
  readonly stakes: Stakes;
  /** How many tokens a keep-alive counts. */
  readonly tokens: number;
  usedAt: number;
  sent: number;
  /** When its turn ended or parked, and so let go of the lock. */
  restedAt?: number;
};

const STILL_ASLEEP = Symbol("stillAsleep");

/** Repeats the latest request with no output, so that the provider's cache outlasts a pause. */
export class KeepWarm implements RequestWatcher {
  #cached: Cached | undefined;
  #timer: AbortController | undefined;
  #sending: { readonly stop: AbortController; readonly isWarm: Promise<boolean> } | undefined;
  /** The usage of keep-alives, until it is known to be stored. */
  #spent: Extract<Fact, { kind: "spend" }>[] = [];
  /** The ids of the models that refused one, or answered it. */
  readonly #unable = new Set<string>();

  constructor(private readonly parts: KeepWarmParts) {}

  onRequest(request: SentRequest): ((reply: AssistantMessage) => void) | undefined {
    const { config, transcript, settings } = this.parts;
    this.#stop();
    const { model, step } = request;
    const prices = model?.api === "anthropic-messages" && model.cost;
    if (!prices || prices.cacheWrite === 0 || this.#unable.has(step.modelId)) return;
    const cacheTtl = cacheTtlOf(model, config.cacheTtl);
    const usedAt = config.now();
    const { tree, turns } = transcript.log;
    const { messages } = tree.branch;
    const basis = { settings: settings.current, messages, fallback: turns.current?.fallback };
    return ({ usage }) => {
      if (cachedOf(usage) === 0) return;
      const stakes = stakesOf(usage, prices, cacheTtl);
      const tokens = promptOf(usage);
      this.#cached = { ...request, ...basis, cacheTtl, stakes, tokens, usedAt, sent: 0 };
      this.#setTimer(this.#cached);
    };
  }

  onTurnEnd(): void {
    const { config, transcript } = this.parts;
    if (this.#cached) this.#cached.restedAt = config.now();
    if (config.keepWarm === "working" && !transcript.log.isParked) this.#stop();
  }

  onCarryOn(): void {
    if (this.#cached) this.#cached.restedAt = undefined;
  }

  /** The session is about to be left. Stores what keep-alives have spent, or else reports it. */
  async leave(): Promise<void> {
    this.#stop();
    this.#sending?.stop.abort();
    await this.#sending?.isWarm;
    const { transcript } = this.parts;
    this.#spent = transcript.writer.unwrittenOf(this.#spent);
    if (this.#spent.length === 0) return;
    if (!(await this.#isOvertaken().catch(() => false))) await transcript.store();
    await this.#reportUnstored();
  }

  #stop(): void {
    this.#cached = undefined;
    // With a reason, as the default one is an error whose stack takes time to gather.
    this.#timer?.abort("stopped");
    this.#timer = undefined;
  }

  #setTimer(cached: Cached): void {
    const { now, sleepUnheld: sleep, onError } = this.parts.config;
    const at = cached.usedAt + intervalOf(cached.cacheTtl);
    this.#timer = new AbortController();
    const { signal } = this.#timer;
    const ring = async (): Promise<void> => {
      if (!signal.aborted && now() >= at) await this.#onDue(cached);
    };
    const report = (error: unknown): void => {
      if (!signal.aborted) onError(error);
    };
    const setAlarm: ((alarm: Alarm) => void) | undefined = Reflect.get(sleep, SET_ALARM);
    if (setAlarm) {
      setAlarm({ at, signal, ring: () => ring().catch(report) });
      return;
    }
    NO_CALLER(async () => {
      const slept = sleep(Math.max(0, at - now()), signal);
      // A test's sleep that is over as soon as it is called has let no real time pass.
      if ((await Promise.race([slept, STILL_ASLEEP])) !== STILL_ASLEEP) return;
      await slept;
      await ring();
    }).catch(report);
  }

  async #onDue(cached: Cached): Promise<void> {
    const stop = new AbortController();
    this.#sending = { stop, isWarm: this.#keepAlive(cached, stop.signal) };
    if ((await this.#sending.isWarm) && cached === this.#cached) this.#setTimer(cached);
  }

  /** Sends one if it is wanted, and resolves to whether that renewed the cache. It never rejects. */
  async #keepAlive(cached: Cached, signal: AbortSignal): Promise<boolean> {
    try {
      if (!this.#isWanted(cached)) return false;
      if (cached.restedAt === undefined || !(await this.#isOvertaken()))
        return this.#isWanted(cached) && (await this.#send(cached, signal));
      await this.#reportUnstored();
    } catch (cause) {
      const kind = cause instanceof GatewayError ? cause.kind : undefined;
      if (kind === "invalid_request") this.#unable.add(cached.step.modelId);
      // `config`: the request cannot be repeated with no output, and nothing was sent.
      if (signal.aborted || kind === "config") return false;
      const message = `The prompt cache could not be kept warm: ${messageOf(cause)}`;
      this.parts.config.onError(new Error(message, { cause }));
    }
    return false;
  }

  #isWanted(cached: Cached): boolean {
    const { config, transcript, settings } = this.parts;
    const { now, options } = config;
    const { usage, tree, turns } = transcript.log;
    const { cacheTtl, stakes, usedAt, sent } = cached;
    const pause = this.#pauseOf(cached);
    const cost = { ...usage.cost, total: usage.cost.total + stakes.price };
    const totalTokens = usage.totalTokens + cached.tokens;
    return (
      cached === this.#cached &&
      // After a machine has slept, it would write the whole prompt again.
      now() < usedAt + CACHE_LIFETIME_MS[cacheTtl] &&
      tree.branch.messages === cached.messages &&
      turns.current?.fallback === cached.fallback &&
      isSamePrefix(settings.current, cached.settings) &&
      !limitReached(options.limits, { ...usage, cost, totalTokens }, 0) &&
      (pause.kind !== "user" || config.keepWarm === "always") &&
      pays(stakes, pause, sent, intervalOf(cacheTtl))
    );
  }

  #pauseOf({ restedAt }: Cached): Pause {
    const { config, transcript } = this.parts;
    const { log } = transcript;
    if (restedAt === undefined) return { kind: "open" };
    if (!log.isParked) return { kind: "user", ms: config.now() - restedAt };
    const { waits, approvals } = pendingIn(log, "turn");
    if (approvals.length > 0 || !waits.every(({ sleep }) => sleep)) return { kind: "open" };
    const end = waits.reduce((latest, wait) => Math.max(latest, deadlineOf(wait)), 0);
    return { kind: "timed", ms: end - config.now() };
  }

  /** Resolves to whether the prompt was still in the cache. */
  async #send(cached: Cached, signal: AbortSignal): Promise<boolean> {
    const { config, transcript } = this.parts;
    const { step, options } = cached;
    const sentAt = config.now();
    const { usage } = await replyOf(
      config.invokeModel(step.modelId, conversationOf(step), {
        ...{ ...options, ...step.settings, thinking: step.thinking, signal },
        ...{ keepAlive: true, idleTimeoutMs: MARGIN_MS },
      }),
    );
    const fact = { kind: "spend", usage, keptAliveAt: sentAt } as const;
    this.#spent = [...transcript.writer.unwrittenOf(this.#spent), fact];
    transcript.record(fact);
    // A relay that takes no output to mean no limit would charge for a whole reply each time.
    if (usage.output > 1) this.#unable.add(step.modelId);
    cached.usedAt = sentAt;
    cached.sent++;
    return usage.output <= 1 && usage.cacheRead > usage.cacheWrite;
  }

  /** Whether another process has written to the session. */
  async #isOvertaken(): Promise<boolean> {
    const { writer } = this.parts.transcript;
    await writer.quiet();
    const known = writer.storedCount;
    const newer = await readFrom(this.parts.config.store, writer.sessionId, known);
    await writer.quiet();
    return known + newer.length > writer.storedCount;
  }

  async #reportUnstored(): Promise<void> {
    const { config, transcript } = this.parts;
    const lost = await transcript.writer.withhold(this.#spent);
    this.#spent = [];
    if (lost.length > 0) config.onError(unstored(transcript.sessionId, lost));
  }
}

function isSamePrefix(a: Settings, b: Settings): boolean {
  return (
    a.modelId === b.modelId &&
    a.thinking === b.thinking &&
    a.system === b.system &&
    (a.tools === b.tools || offeredBy(a) === offeredBy(b))
  );
}

/** What a provider is told of the tools, which a host or a fleet may set again unchanged. */
function offeredBy({ tools = [] }: Settings): string {
  return JSON.stringify(descriptorsOf(tools));
}

function unstored(sessionId: string, lost: readonly { readonly usage: Usage }[]): Error {
  const usage = lost.reduce((sum, fact) => addUsage(sum, fact.usage), NO_USAGE);
  const spent = `${usage.totalTokens} tokens ($${usage.cost.total.toFixed(4)})`;
  const message = `Keep-alives for session "${sessionId}" spent ${spent}, which its log lacks: another process has the session, or the store failed.`;
  return Object.assign(new Error(message), { usage });
}
