import type { SessionConductor } from "../../conductor/index.js";
import { untilAborted } from "../../internal/index.js";
import type { Backbone } from "../backbone.js";
import type { Bell } from "../bell.js";
import { type Command, carryOn, carryOut, isRepeatable, latestTurn } from "./commands.js";
import type { Letter } from "./inbox.js";
import type { Tenure } from "./tenure.js";

/** The commands that act on the running turn, which may never end without them. */
const OVERTAKING: ReadonlySet<Command["kind"]> = new Set(["abort", "approve", "clearQueue"]);

/** Brings a session's commands to its conductor, so that each has its effect once whatever dies. */
export class Courier {
  /** A fork that found the session busy, and the letters behind it. */
  #held: Letter[] = [];
  /** Carried out, and not yet marked in the inbox. */
  readonly #unspent: string[] = [];

  constructor(
    private readonly backbone: Pick<Backbone, "inbox" | "leaseMs" | "onError">,
    private readonly sessionId: string,
    private readonly session: SessionConductor,
    private readonly tenure: Tenure,
  ) {}

  /** Carries out commands as they come, until none is left and the session is idle. Gives their ids. */
  async workOff(bell: Bell): Promise<string[]> {
    const { backbone, sessionId, session, tenure } = this;
    const known: string[] = [];
    for (;;) {
      const news = await tenure.persist(() => backbone.inbox.read(sessionId, known));
      known.push(...news.map(({ id }) => id));
      const letters = [...this.#held.splice(0), ...news];
      await this.#deliver(letters);
      // The timeout covers a nudge that was lost.
      if (session.isBusy()) await bell.wait(backbone.leaseMs);
      else if (letters.length === 0) return known;
    }
  }

  /** Waits only where it must, so that a stop gets in before the turn that precedes it takes a step. */
  async #deliver(letters: readonly Letter[]): Promise<void> {
    const { session, tenure } = this;
    for (const letter of letters) {
      const { id, command, spent } = letter;
      // Or else a successor could clear the queue a second time, with this input in it.
      if (isRepeatable(command) && this.#unspent.length > 0) await this.#spend();
      tenure.ended.throwIfAborted();
      if (spent) carryOn(session).catch(this.#refused);
      else if (this.#mustWait(command)) this.#held.push(letter);
      else {
        if (command.kind === "abort" && command.turn === undefined) this.#aim(id);
        if (command.kind === "clearQueue") this.#dropHeldInputs();
        const outcome = carryOut(session, command).catch(this.#refused);
        if (command.kind === "fork") await untilAborted(outcome, tenure.ended);
        if (!isRepeatable(command)) this.#unspent.push(id);
      }
    }
    if (this.#unspent.length > 0) await this.#spend();
  }

  #mustWait({ kind }: Command): boolean {
    if (this.#held.length > 0) return !OVERTAKING.has(kind);
    return kind === "fork" && this.session.isBusy();
  }

  /** An abort sets the queue going at once, so it names its turn before the next can be stored. */
  #aim(id: string): void {
    const { backbone, sessionId, session, tenure } = this;
    const aimed: Command = { kind: "abort", turn: latestTurn(session) };
    tenure.beforeNextWrite(() => backbone.inbox.revise(sessionId, id, aimed));
  }

  #dropHeldInputs(): void {
    const isInput = ({ command }: Letter): boolean => "input" in command;
    this.#unspent.push(...this.#held.filter(isInput).map(({ id }) => id));
    this.#held = this.#held.filter((letter) => !isInput(letter));
  }

  async #spend(): Promise<void> {
    const { backbone, sessionId, session, tenure } = this;
    const ids = this.#unspent.splice(0);
    await session.flush();
    await tenure.confirm();
    await tenure.persist(() => backbone.inbox.spend(sessionId, ids));
  }

  readonly #refused = (error: unknown): void => {
    if (!this.tenure.ended.aborted) this.backbone.onError(error);
  };
}
