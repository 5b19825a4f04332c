import type { Usage } from "../../gateway/index.js";
import { CACHE_LIFETIME_MS, cachedOf, promptOf } from "../../gateway/internal.js";
import type { CacheMiss, CacheMissCause } from "../contract/cost.js";
import type { TranscriptEntry } from "../contract/transcript.js";
import type { Prefix } from "./records.js";

/** Providers cache in blocks, so a read that falls short by less than this share is a hit. */
const SLACK = 0.1;

/** The part of the log's fold that finds cache misses, and what changed before each. */
export class CacheHistory {
  /** By the id of the reply. */
  readonly misses = new Map<string, CacheMiss>();
  prefix: Prefix | undefined;
  /** The tokens that the latest request left in the cache. */
  cached = 0;
  #provider = "";
  #model = "";
  /** What this model has reported so far. One that reads and never writes caches each whole prompt. */
  #hasRead = false;
  #hasWritten = false;
  /** When the cache was last used, at the earliest: a lifetime counts from a request's start. */
  #usedAt = 0;
  #latestEntryAt = 0;
  /** The first change since the latest reply. */
  #change: CacheMissCause | undefined;

  setPrefix(prefix: Prefix): void {
    const before = this.prefix ?? prefix;
    if (before.tools !== prefix.tools) this.change("tools_changed");
    if (before.system !== prefix.system) this.change("system_changed");
    if (before.thinking !== prefix.thinking) this.change("thinking_changed");
    this.prefix = prefix;
  }

  change(cause: CacheMissCause): void {
    this.#change ??= cause;
  }

  keptAlive(at: number): void {
    this.#usedAt = at;
  }

  /** Whether what the latest request left in the cache should still be there. */
  isWarm(now: number): boolean {
    return this.cached > 0 && now - this.#usedAt < CACHE_LIFETIME_MS[this.prefix?.cacheTtl ?? "5m"];
  }

  /** What came before the latest request's history, if that was for this model and nothing has changed since. */
  prefixFor(modelId: string): Prefix | undefined {
    const isCurrent = !this.#change && modelId === `${this.#provider}/${this.#model}`;
    return isCurrent ? this.prefix : undefined;
  }

  addInput({ role, content }: TranscriptEntry): void {
    if (role === "condense") this.change("condensed");
    this.#latestEntryAt = content.timestamp;
  }

  addReply(entryId: string, reply: Reply, usage: Usage): void {
    const { provider, model, timestamp } = reply;
    const prompt = promptOf(usage);
    // A reply that was cut off before any count says nothing about the cache.
    if (prompt === 0) return;
    const expected = Math.min(this.cached, prompt);
    const tokens = expected - usage.cacheRead;
    if (tokens > expected * SLACK) {
      const miss = { entryId, timestamp, cause: this.#causeFor(reply), tokens };
      this.misses.set(entryId, Object.freeze(miss));
    }
    const isSameModel = provider === this.#provider && model === this.#model;
    this.#hasRead = usage.cacheRead > 0 || (isSameModel && this.#hasRead);
    this.#hasWritten = usage.cacheWrite > 0 || (isSameModel && this.#hasWritten);
    this.cached = this.#hasRead && !this.#hasWritten ? prompt : cachedOf(usage);
    this.#provider = provider;
    this.#model = model;
    this.#usedAt = this.#latestEntryAt;
    this.#change = undefined;
  }

  #causeFor({ provider, model, timestamp }: Reply): CacheMissCause {
    if (provider !== this.#provider || model !== this.#model) return "model_changed";
    const lifetime = CACHE_LIFETIME_MS[this.prefix?.cacheTtl ?? "5m"];
    return this.#change ?? (timestamp - this.#usedAt >= lifetime ? "expired" : "unknown");
  }
}

type Reply = { readonly provider: string; readonly model: string; readonly timestamp: number };
