import { once } from "node:events";
import { type Emission, GatewayError } from "../../gateway/index.js";
import { clipMiddle } from "../../internal/index.js";
import type { InvokeModel } from "../../runtime/index.js";
import { requestOf } from "../scripted-model.js";
import { type CassetteOptions, type RecordedEmission, readCassette } from "./cassette.js";
import { filling, keysIn, masking, rewritten } from "./masking.js";
import { requestLines, sharedLines } from "./request-lines.js";

/** An `InvokeModel` that answers from a cassette. */
export type ReplayingModel = InvokeModel & {
  /** Throws the first drift, with its whole diff, or says how many replies were not asked for. */
  assertDone(): void;
};

const MAX_DIFF_LENGTH = 8000;
const ABORTED: RecordedEmission = {
  type: "error",
  error: { kind: "aborted", message: "The request was aborted." },
};

/**
 * Replays what {@link recordModel} saved, in order, with no network. A request that differs from
 * the recorded one fails with a diff.
 *
 * @example
 * ```ts
 * const model = await replayModel("test/cassettes/fix.json", { placeholders: { workspace } });
 * await createConductor({ modelId, tools, workspace }, { invokeModel: model }).submit("Fix it");
 * model.assertDone();
 * ```
 */
export async function replayModel(
  file: string,
  options: CassetteOptions = {},
): Promise<ReplayingModel> {
  const exchanges = await readCassette(file);
  const fill = filling(options);
  let played = 0;
  let recorded: readonly string[] = [];
  let drift: GatewayError | undefined;

  async function drifted(lines: readonly string[], position: number): Promise<GatewayError> {
    const message = exchanges[position - 1]
      ? `Request ${position} differs from ${file}:\n${await diffOf(recorded, lines)}`
      : `Request ${position} is not in ${file}, which holds ${exchanges.length}. Record it again.`;
    return new GatewayError({ kind: "invalid_request", message });
  }

  const invoke: InvokeModel = async function* (modelId, conversation, given) {
    const exchange = exchanges[played++];
    const mask = masking(options, keysIn(given));
    const lines = requestLines(requestOf(modelId, conversation, given), mask);
    if (exchange) recorded = [...recorded.slice(0, exchange.kept), ...exchange.request];

    if (exchange && sharedLines(recorded, lines) === Math.max(recorded.length, lines.length)) {
      yield* play(rewritten(exchange.emissions, fill), given.signal);
      return;
    }
    const error = await drifted(lines, played);
    drift ??= error;
    yield { type: "error", error };
  };

  function assertDone(): void {
    if (drift) throw drift;
    if (played >= exchanges.length) return;
    throw new Error(`Only ${played} of the ${exchanges.length} requests in ${file} were made.`);
  }

  return Object.assign(invoke, { assertDone });
}

async function diffOf(recorded: readonly string[], actual: readonly string[]): Promise<string> {
  const { structuredPatch } = await import("diff");
  const [before, after] = [`${recorded.join("\n")}\n`, `${actual.join("\n")}\n`];
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 2 });
  const changes = hunks.flatMap(({ oldStart, lines }) => [`@@ line ${oldStart}`, ...lines]);
  return clipMiddle(["--- recorded", "+++ now", ...changes].join("\n"), MAX_DIFF_LENGTH);
}

function revived(emission: RecordedEmission): Emission {
  if (emission.type !== "error") return emission;
  return { type: "error", error: new GatewayError(emission.error) };
}

async function* play(
  emissions: readonly RecordedEmission[],
  signal: AbortSignal | undefined,
): AsyncGenerator<Emission> {
  const last = emissions.find(({ type }) => type === "done" || type === "error") ?? ABORTED;
  for (const emission of emissions) {
    if (emission === last || signal?.aborted) break;
    yield revived(emission);
  }
  const wasAborted = last.type === "error" && last.error.kind === "aborted";
  // A reply that was aborted stays open until it is aborted again.
  if (wasAborted && signal && !signal.aborted) await once(signal, "abort");
  yield revived(signal?.aborted && !wasAborted ? ABORTED : last);
}
