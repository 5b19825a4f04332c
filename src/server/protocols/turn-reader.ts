import type { AssistantRow, Row, ToolRow, View } from "../../view/index.js";

/** A run of a reply's thinking or text. A reply that is retried gets new ones. */
export type Passage = { readonly id: string; readonly channel: "thinking" | "text" };

/** What other UI protocols are made of. `replyId` names the reply that something belongs to. */
export type TurnEvent =
  | { readonly type: "open"; readonly passage: Passage; readonly replyId: string }
  | { readonly type: "words"; readonly passage: Passage; readonly delta: string }
  | { readonly type: "close"; readonly passage: Passage }
  /** The attempt failed, and these passages, which are still open, are no part of the session. */
  | { readonly type: "discard"; readonly passages: readonly Passage[] }
  | { readonly type: "call"; readonly row: ToolRow; readonly replyId: string }
  | { readonly type: "progress" | "approval" | "result"; readonly row: ToolRow };

type Draft = { readonly key: string; readonly id: string; thinking: string; text: string };

const CHANNELS = ["thinking", "text"] as const;

/**
 * Tells a turn as the difference between the view and what it has told so far. It queues nothing for
 * a slow client, and a `reset` in the middle of the turn makes no difference to it.
 */
export class TurnReader {
  /** Whether a later prompt has ended the turn. */
  overtaken = false;
  #draft: Draft | undefined;
  #attempts = 0;
  /** Of the rows that are still live, what was last told. */
  readonly #told = new Map<string, Row>();

  /** `position` is the index in `rows` just after the turn's prompt. */
  constructor(private position: number) {}

  *read(view: View): Generator<TurnEvent> {
    for (; this.position < view.rows.length; this.position++) {
      const row = view.rows[this.position] as Row;
      this.overtaken = row.kind === "user";
      if (this.overtaken) return yield* this.discard();
      yield* this.#tell(row);
      this.#told.delete(row.key);
    }
    if (!view.live.some(({ key }) => key === this.#draft?.key)) yield* this.discard();
    for (const row of view.live) yield* this.#tell(row);
  }

  *discard(): Generator<TurnEvent> {
    const draft = this.#draft;
    if (!draft) return;
    this.#draft = undefined;
    this.#told.delete(draft.key);
    this.#attempts++;
    yield { type: "discard", passages: passagesOf(draft) };
  }

  *#tell(row: Row): Generator<TurnEvent> {
    const before = this.#told.get(row.key);
    if (before === row) return;
    if (row.kind === "assistant") yield* this.#tellReply(row);
    else if (row.kind === "tool" && row.argsText === undefined && !row.key.startsWith("running/")) {
      yield* this.#tellCall(row, before as ToolRow | undefined);
    } else return;
    this.#told.set(row.key, row);
  }

  *#tellReply(row: AssistantRow): Generator<TurnEvent> {
    const old = this.#draft;
    if (old && (old.key !== row.key || CHANNELS.some((it) => !row[it].startsWith(old[it])))) {
      yield* this.discard();
    }
    this.#draft ??= { key: row.key, id: this.#replyId(row), thinking: "", text: "" };
    const draft = this.#draft;
    for (const channel of CHANNELS) {
      const passage = passageOf(draft, channel);
      const delta = row[channel].slice(draft[channel].length);
      if (delta && !draft[channel]) yield { type: "open", passage, replyId: draft.id };
      if (delta) yield { type: "words", passage, delta };
      draft[channel] = row[channel];
    }
    if (row.streaming) return;
    this.#draft = undefined;
    for (const passage of passagesOf(draft)) yield { type: "close", passage };
  }

  *#tellCall(row: ToolRow, before: ToolRow | undefined): Generator<TurnEvent> {
    if (!before) {
      yield* this.discard();
      yield { type: "call", row, replyId: this.#replyId(row) };
    }
    if (row.approval && row.approval.id !== before?.approval?.id) yield { type: "approval", row };
    if (row.progress) yield { type: "progress", row };
    if (hasEnded(row) && !(before && hasEnded(before))) yield { type: "result", row };
  }

  /** The rows of one reply have keys that differ only after the last slash. */
  #replyId({ key }: Row): string {
    return `${key.replace(/\/[^/]*$/, "")}-${this.#attempts}`;
  }
}

function hasEnded({ status }: ToolRow): boolean {
  return status === "done" || status === "failed";
}

function passageOf({ id }: Draft, channel: Passage["channel"]): Passage {
  return { id: channel === "text" ? id : `${id}-thinking`, channel };
}

function passagesOf(draft: Draft): Passage[] {
  return CHANNELS.filter((channel) => draft[channel]).map((channel) => passageOf(draft, channel));
}
