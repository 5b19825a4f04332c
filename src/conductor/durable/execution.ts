import type { DurableContext, StepOptions, WaitOptions } from "../../capabilities/index.js";
import { anyParameters, checkDelay, type Parameters } from "../../capabilities/internal.js";
import type { ToolCall } from "../../gateway/index.js";
import {
  codeOf,
  type Deferred,
  deferred,
  jsonCopy,
  messageOf,
  nextTask,
  oneLine,
} from "../../internal/index.js";
import type { ToolOutcome } from "../../runtime/index.js";
import type { TurnResult } from "../contract/results.js";
import { isDue, type Journal, type JournalEntry } from "../log/journal.js";
import type { Ending, Fact } from "../log/records.js";
import type { Transcript } from "../log/transcript.js";
import type { SessionToolContext, SubAgentRun } from "../tool-contract.js";
import { MAX_VALUE_LENGTH, misfit, misfitOf } from "../wait-values.js";
import type { WorkControl } from "../work-control.js";
import { waitId } from "./wait-id.js";

type ExecutionParts = {
  readonly transcript: Pick<Transcript, "log" | "writer" | "record" | "store" | "now" | "watch">;
  readonly work: Pick<WorkControl, "mayGoOn" | "isOver">;
  readonly call: ToolCall;
  readonly context: SessionToolContext;
  /** Keeps what a step did to the files, before the step counts as done. It never rejects. */
  readonly afterStep: (() => Promise<void>) | undefined;
  /** Resolves to nothing if the sub-agent is left unfinished, for a later execution. */
  runSubAgent(run: SubAgentRun): Promise<TurnResult | undefined>;
};

/** A promise of the tool's, and how to make its value from what the journal holds. */
type Asked = { readonly promise: Deferred<unknown>; read(end: Ending): unknown };

const MAX_ENTRIES = 10_000;
const MAX_NAME_LENGTH = 200;

/**
 * One run of a durable tool's `execute`, from the top. `step` and `wait` only put records in the
 * journal. One loop settles their promises from it, so a first run and a replay go the same way.
 */
export class Execution {
  readonly #names = new Set<string>();
  readonly #asked = new Map<string, Asked>();
  readonly #secret: string;
  /** Steps and sub-agents that are running, and waits that are being set up. */
  #busy = 0;
  /** `waits`: its sub-agent does. `must_stop`: the turn is ending, so nothing more may start. */
  #hold: "waits" | "must_stop" | undefined;
  /** Nothing in `#asked` ended before this place in the journal's order. */
  #searchFrom = 0;
  #isOver = false;
  #changed = deferred();

  constructor(private readonly parts: ExecutionParts) {
    this.#secret = this.#journal?.secret as string;
  }

  /** If it parks, the tool's promises are left unsettled. */
  async run(
    execute: (context: DurableContext & SessionToolContext) => Promise<ToolOutcome>,
  ): Promise<ToolOutcome | "parked"> {
    const { transcript, context } = this.parts;
    const unwatch = transcript.watch(() => this.#changed.resolve());
    try {
      const outcome = execute({
        ...context,
        step: (name, action, options) => this.#step(name, action, options),
        wait: (name, options) => this.#wait(name, options),
        sleep: (name, ms) => this.#wait(name, { timeoutMs: ms }, true),
        waitId: (name) => waitId(this.#secret, checkedName(name)),
        subAgent: (run) => this.#subAgent(run),
      });
      return await Promise.race([outcome, this.#settleUntilParked()]);
    } finally {
      this.#isOver = true;
      this.#changed.resolve();
      unwatch();
      // The next call must not start beside a step that the tool left running.
      while (this.#busy > 0) {
        this.#changed = deferred();
        await this.#changed.promise;
      }
    }
  }

  async #settleUntilParked(): Promise<"parked"> {
    const { transcript, call } = this.parts;
    while (!this.#isOver) {
      // The tool runs on as far as it can before the next promise settles, so a race has one winner.
      await nextTask();
      if (this.#isOver) break;
      this.#changed = deferred();
      const journal = this.#journal;
      if (!journal) break;
      const next = this.#endedFirst(journal) ?? this.#expire(journal);
      if (next !== undefined) await this.#settle(next);
      else if (this.#busy === 0 && (this.#hold || this.#asked.size > 0)) {
        if (this.#hold !== "must_stop") transcript.record({ kind: "park", callId: call.id });
        this.#isOver = true;
        await transcript.store();
      } else {
        // A step may keep the call from parking for long, and any process should see its waits.
        if (journal.waits.size > 0) await transcript.store();
        await this.#changed.promise;
      }
    }
    return "parked";
  }

  /** Ends the waits whose deadline has come, and names the first that the tool is waiting for. */
  #expire(journal: Journal): string | undefined {
    const now = this.parts.transcript.now();
    for (const { wait } of [...journal.waits.values()]) {
      if (isDue(wait, now)) this.#record({ kind: "answer", id: wait.id, end: { expired: true } });
    }
    return this.#endedFirst(journal);
  }

  #endedFirst({ ended }: Journal): string | undefined {
    for (; this.#asked.size > 0 && this.#searchFrom < ended.length; this.#searchFrom++) {
      const name = ended[this.#searchFrom] as string;
      if (this.#asked.has(name)) return name;
    }
    return undefined;
  }

  /** The tool acts on nothing that a crash could take back. */
  async #settle(name: string): Promise<void> {
    const { transcript } = this.parts;
    const { promise, read } = this.#asked.get(name) as Asked;
    this.#asked.delete(name);
    await transcript.store();
    const end = this.#journal?.entries.get(name)?.end;
    if (!end || transcript.writer.failure) this.#hold = "must_stop";
    else await Promise.resolve(end).then(read).then(promise.resolve, promise.reject);
  }

  #step<T>(
    name: string,
    action: (step: { readonly idempotencyKey: string }) => T | Promise<T>,
    { idempotent = false }: StepOptions = {},
  ): Promise<T> {
    return this.#ask(name, "step", (known) => {
      if (typeof action !== "function") throw misuse(`Step "${name}" needs a function to run.`);
      let cause: unknown;
      const end = (ending: Ending): void => this.#record({ kind: "step", name, end: ending });

      const perform = async (): Promise<void> => {
        if (!known) this.#record({ kind: "step", name, started: true });
        await this.parts.transcript.store();
        if (!this.#mayGoOn()) {
          if (!known) this.#record({ kind: "step", name, started: false });
          return;
        }
        const { idempotencyKey, signal } = this.parts.context;
        try {
          const act = async (): Promise<T> =>
            action({ idempotencyKey: `${idempotencyKey}:${name}` });
          end(storedValue(name, await act().finally(this.parts.afterStep)));
        } catch (error) {
          cause = error;
          // An action that was stopped midway cannot say how far it had got.
          if (signal.aborted) this.#hold = "must_stop";
          else end({ error: { message: oneLine(messageOf(error), 10_000), code: codeOf(error) } });
        }
      };

      if (known && !known.end && !idempotent) end({ error: outcomeUnknown(name) });
      else if (!known?.end) this.#whileBusy(perform());
      return ({ value, error }) => {
        if (error) throw coded(error.message, error.code, cause);
        return structuredClone(value);
      };
    });
  }

  #wait<T>(name: string, options: WaitOptions<T> = {}, isSleep = false): Promise<T> {
    return this.#ask(name, "wait", (known) => {
      const { timeoutMs } = options;
      if (isSleep || timeoutMs !== undefined) checkDelay(`The delay of "${name}"`, timeoutMs);
      const result = options.result === undefined ? undefined : resultOf<T>(name, options.result);
      const request = requestOf(name, options.request);
      if (!known) this.#whileBusy(this.#open(name, { request, timeoutMs, isSleep }, result));

      return async ({ value, error, expired }) => {
        if (expired && isSleep) return undefined;
        if (expired) throw coded(`No answer to "${name}" came in time.`, "wait_timeout");
        if (error) throw coded(error.message, "wait_failed");
        const checked = (await result?.check(structuredClone(value))) ?? {
          args: structuredClone(value),
        };
        // A schema may demand more than its JSON Schema, against which the answer was taken.
        if ("problems" in checked) throw coded(misfit(checked.problems), "invalid_answer");
        return checked.args;
      };
    });
  }

  async #open(
    name: string,
    asked: { readonly request: unknown; readonly timeoutMs?: number; readonly isSleep: boolean },
    result: Parameters<unknown> | undefined,
  ): Promise<void> {
    const { transcript, call } = this.parts;
    const { request, timeoutMs, isSleep } = asked;
    const id = waitId(this.#secret, name);
    const early = isSleep ? undefined : this.#journal?.early.get(id);
    const fits = early && (early.error || !(await misfitOf(early.value, result?.schema)));
    const wait = {
      ...{ id, callId: call.id, tool: call.name, name, request },
      ...(timeoutMs !== undefined && {
        expiresAt: new Date(transcript.now() + Math.ceil(timeoutMs)).toISOString(),
      }),
      ...(isSleep && { sleep: true as const }),
    };
    this.#record({ kind: "wait", wait, shape: result?.schema, ...(fits && { answered: true }) });
  }

  /** `begin` does what the journal lacks, and says how to read the ending. */
  #ask<T>(
    name: string,
    kind: JournalEntry["kind"],
    begin: (known: JournalEntry | undefined) => Asked["read"],
  ): Promise<T> {
    const promise = deferred<unknown>();
    // It may reject while the tool awaits another, which must not end the process.
    promise.promise.catch(() => undefined);
    if (this.#isOver) return promise.promise as Promise<T>;
    try {
      const known = this.#journal?.entries.get(checkedName(name));
      if (this.#names.has(name))
        throw misuse(`The name "${name}" is used twice. Each step and wait needs its own.`);
      if (known && known.kind !== kind)
        throw misuse(`"${name}" was a ${known.kind} when this call began, and is now a ${kind}.`);
      if (this.#names.size >= MAX_ENTRIES)
        throw misuse(`A call may have ${MAX_ENTRIES} steps and waits at most.`);
      this.#names.add(name);
      this.#searchFrom = Math.min(this.#searchFrom, known?.end?.order ?? Infinity);
      if (known?.end || this.#mayGoOn()) this.#asked.set(name, { promise, read: begin(known) });
    } catch (error) {
      promise.reject(error);
    }
    this.#changed.resolve();
    return promise.promise as Promise<T>;
  }

  #subAgent(run: SubAgentRun): Promise<TurnResult> {
    return new Promise((resolve, reject) => {
      if (!this.#mayGoOn()) return;
      const finished = this.parts.runSubAgent(run).then((result) => {
        if (result) resolve(result);
        else if (this.#mayGoOn()) this.#hold ??= "waits";
      }, reject);
      this.#whileBusy(finished);
    });
  }

  #whileBusy(work: Promise<void>): void {
    this.#busy++;
    void work.finally(() => {
      this.#busy--;
      this.#changed.resolve();
    });
  }

  #mayGoOn(): boolean {
    const { work, context } = this.parts;
    if (!this.#isOver && !context.signal.aborted && work.mayGoOn()) return true;
    this.#hold = "must_stop";
    this.#changed.resolve();
    return false;
  }

  /** Absent once the call has its result. */
  get #journal(): Journal | undefined {
    const { transcript, work, call } = this.parts;
    return work.isOver ? undefined : transcript.log.calls.get(call.id)?.journal;
  }

  #record(fact: OfCall<Extract<Fact, { kind: "step" | "wait" | "answer" }>>): void {
    if (this.#journal) this.parts.transcript.record({ ...fact, callId: this.parts.call.id });
  }
}

type OfCall<F> = F extends unknown ? Omit<F, "callId"> : never;

function checkedName(name: string): string {
  if (
    typeof name === "string" &&
    name !== "" &&
    name.length <= MAX_NAME_LENGTH &&
    name.isWellFormed()
  )
    return name;
  throw misuse(`A step or wait needs a name: text of 1 to ${MAX_NAME_LENGTH} characters.`);
}

/** The action has run by now, so a value that cannot be stored is stored as the step's error. */
function storedValue(name: string, value: unknown): Ending {
  try {
    const json: string | undefined = JSON.stringify(value);
    return json === undefined ? {} : { value: jsonCopy(JSON.parse(json), MAX_VALUE_LENGTH) };
  } catch (error) {
    const message = `Step "${name}" ran, but its value cannot be stored: ${oneLine(messageOf(error))}.`;
    return { error: { message, code: "invalid_value" } };
  }
}

function requestOf(name: string, request: unknown = null): unknown {
  try {
    return jsonCopy(request, MAX_VALUE_LENGTH);
  } catch (error) {
    throw misuse(`The request of "${name}" cannot be stored: ${messageOf(error)}.`);
  }
}

function resultOf<T>(name: string, schema: unknown): Parameters<T> {
  try {
    return anyParameters<T>(schema);
  } catch (error) {
    throw misuse(`The result schema of "${name}" is unusable: ${messageOf(error)}.`);
  }
}

function outcomeUnknown(name: string): Ending["error"] {
  const message = `Step "${name}" was interrupted, so it may or may not have taken effect.`;
  return { message, code: "outcome_unknown" };
}

function misuse(message: string): Error {
  return coded(message, "invalid_step");
}

function coded(message: string, code: string | undefined, cause?: unknown): Error {
  return Object.assign(new Error(message, cause === undefined ? undefined : { cause }), { code });
}
