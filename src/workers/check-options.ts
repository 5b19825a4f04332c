import { ConductorError } from "../conductor/index.js";

/** The longest that a timer can wait. */
const MAX_WHOLE = 2 ** 31 - 1;

export function checkWhole(name: string, value: unknown, least: number): void {
  if (Number.isInteger(value) && Number(value) >= least && Number(value) <= MAX_WHOLE) return;
  throw invalidOption(`${name} must be a whole number from ${least} to 2^31 - 1, not ${value}.`);
}

export function checkKeys(options: object, known: readonly string[]): void {
  const stray = Object.keys(options).find((key) => !known.includes(key));
  if (stray) throw invalidOption(`options.${stray} is not known. Use one of: ${known.join(", ")}.`);
}

export function invalidOption(message: string): ConductorError {
  return new ConductorError("invalid_option", message);
}
