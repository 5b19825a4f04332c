/** Throws unless the option `name` is absent, a whole number from 1, or `Infinity`. */
export function checkCount(name: string, value: number | undefined): void {
  if (value === undefined || value === Infinity) return;
  if (Number.isInteger(value) && value >= 1) return;
  throw new RangeError(`${name} must be a whole number of at least 1, but is ${String(value)}.`);
}

/** Throws unless the option `name` is above 0 and at most `most`. */
export function checkRatio(name: string, value: number, most: number): void {
  if (typeof value === "number" && value > 0 && value <= most) return;
  throw new RangeError(`${name} must be above 0 and at most ${most}, but is ${String(value)}.`);
}
