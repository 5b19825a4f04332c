import { oneLine } from "../internal/index.js";
import type { BlueprintProblem } from "./contract.js";

const MAX_SHOWN = 10;

/** A blueprint that cannot be read, saved or run. Its message has one line for each problem. */
export class BlueprintError extends Error {
  override readonly name = "BlueprintError";
  readonly problems: readonly BlueprintProblem[];
  readonly file: string | undefined;

  constructor(problems: readonly BlueprintProblem[], file?: string, options?: ErrorOptions) {
    const lines = problems.map(({ key, message }) =>
      oneLine([file, key, message].filter(Boolean).join(": ")),
    );
    const rest = lines.length > MAX_SHOWN ? [`and ${lines.length - MAX_SHOWN} more.`] : [];
    super([...lines.slice(0, MAX_SHOWN), ...rest].join("\n"), options);
    this.problems = problems;
    this.file = file;
  }
}
