import type { TranscriptEntry } from "../contract/transcript.js";
import type { Tree } from "./tree.js";

/** A prompt off the active branch, with the latest entry that follows from it. */
type Other = { readonly order: number; tip: string };

/** Tells, for a prompt of the active branch, which others were given in its place. It serves one branch. */
export class Versions {
  /** By the entry that they follow. */
  readonly #others = new Map<string | null, Other[]>();
  /** Of the prompts that the branch had. One that it gets later is the newest. */
  readonly #orders = new Map<string, number>();

  constructor(private readonly tree: Tree) {
    const { entries } = tree.branch;
    const own = new Set(entries.map(({ id }) => id));
    const roots = new Map<string | null, Other>();
    for (const [order, entry] of [...tree.entries.values()].entries()) {
      const { id, parent, role } = entry;
      if (own.has(id)) {
        if (role === "user") this.#orders.set(id, order);
        continue;
      }
      const root = roots.get(parent) ?? (role === "user" ? this.#add(entry, order) : undefined);
      if (!root) continue;
      root.tip = id;
      roots.set(id, root);
    }
  }

  /** Oldest first: the entry to fork to for each other version, and `null` for this one. Nothing if it is the only one. */
  of(prompt: TranscriptEntry): (string | null)[] | undefined {
    const others = this.#others.get(this.#anchorOf(prompt));
    if (!others) return undefined;
    const own = { order: this.#orders.get(prompt.id) ?? Infinity, tip: null };
    return [...others, own].sort((a, b) => a.order - b.order).map(({ tip }) => tip);
  }

  #add(prompt: TranscriptEntry, order: number): Other {
    const other = { order, tip: prompt.id };
    const anchor = this.#anchorOf(prompt);
    const others = this.#others.get(anchor) ?? [];
    this.#others.set(anchor, others);
    others.push(other);
    return other;
  }

  /** A note may have come in before one version and not another. */
  #anchorOf({ parent }: TranscriptEntry): string | null {
    for (const { id, role } of this.tree.towardsRoot(parent)) if (role !== "note") return id;
    return null;
  }
}
