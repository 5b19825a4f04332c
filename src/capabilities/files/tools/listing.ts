const MAX_LISTING_CHARS = 48_000;
const SEARCH_SECONDS = 60;

/** An order that is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** As many rows as fit, and `advice` if any were left out, here or (`isPartial`) before. */
export function listing(rows: readonly string[], isPartial: boolean, advice: string): string {
  let size = 0;
  const overflow = rows.findIndex((row) => {
    size += row.length + 1;
    return size > MAX_LISTING_CHARS;
  });
  const shown = overflow < 0 ? rows : rows.slice(0, overflow);
  const note =
    isPartial || overflow >= 0
      ? `\n[Only ${shown.length} lines are shown; there are more. ${advice}]`
      : "";
  return shown.join("\n") + note;
}

/** The first `limit` results of a search, which is stopped there or at its deadline. */
export async function take<T>(
  limit: number,
  signal: AbortSignal,
  search: (signal: AbortSignal) => AsyncIterable<T>,
): Promise<{ readonly items: T[]; readonly isPartial: boolean }> {
  const deadline = AbortSignal.timeout(SEARCH_SECONDS * 1000);
  const items: T[] = [];
  try {
    for await (const item of search(AbortSignal.any([signal, deadline]))) {
      if (items.length === limit) return { items, isPartial: true };
      items.push(item);
    }
  } catch (error) {
    if (!deadline.aborted) throw error;
    throw new Error(
      `The search was stopped after ${SEARCH_SECONDS} seconds. Give a narrower path.`,
    );
  }
  return { items, isPartial: false };
}
