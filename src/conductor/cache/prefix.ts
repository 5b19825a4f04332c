import type { CacheTtl, Usage } from "../../gateway/index.js";
import { cachedOf, cacheTtlOf, fingerprint } from "../../gateway/internal.js";
import type { AgentTool, Step } from "../../runtime/index.js";
import { descriptorsOf } from "../../runtime/internal.js";
import type { NextStep } from "../engine/contract.js";
import type { Hooks } from "../hooks.js";
import type { Prefix } from "../log/records.js";
import type { Transcript } from "../log/transcript.js";

/** Records what came before a reply's history whenever that changes, so that a miss can be explained. */
export function prefixRecorder(
  transcript: Pick<Transcript, "log" | "record">,
  cacheTtl: CacheTtl,
  hooks: Pick<Hooks, "has">,
): (sent: Pick<NextStep, "step" | "model">, usage: Usage) => void {
  const [toolsPrint, systemPrint] = [ofLatest(fingerprintOfTools), ofLatest(fingerprintOfSystem)];

  return ({ step, model }, usage) => {
    const { prefix: known, cached } = transcript.log.cache;
    if (cached === 0 && cachedOf(usage) === 0) return;
    const prefix: Prefix = {
      tools: toolsPrint(step.tools),
      system: systemPrint(step.system),
      thinking: step.thinking,
      cacheTtl: model ? cacheTtlOf(model, cacheTtl) : cacheTtl,
      shaped: hooks.has("beforeModel") || step.settings.toolChoice ? true : undefined,
    };
    const fields = Object.keys(prefix) as (keyof Prefix)[];
    if (fields.some((field) => known?.[field] !== prefix[field]))
      transcript.record({ kind: "prefix", ...prefix });
  };
}

/** Whether a step starts as the recorded request did. */
export function hasPrefix(step: Step, { tools, system, thinking, shaped }: Prefix): boolean {
  return (
    !shaped &&
    !step.settings.toolChoice &&
    step.thinking === thinking &&
    fingerprintOfSystem(step.system) === system &&
    fingerprintOfTools(step.tools) === tools
  );
}

function fingerprintOfTools(tools: readonly AgentTool[]): number {
  return fingerprint(JSON.stringify(descriptorsOf(tools)));
}

function fingerprintOfSystem(system = ""): number {
  return fingerprint(system);
}

/** Computes again only when it is given something else than last time. */
function ofLatest<T>(compute: (input: T) => number): (input: T) => number {
  let latest: { readonly input: T; readonly result: number } | undefined;
  return (input) => {
    if (!latest || latest.input !== input) latest = { input, result: compute(input) };
    return latest.result;
  };
}
