const WORD_BREAKS = " /\\-_.:";

function fold(text: string): string {
  return text.normalize().toLowerCase();
}

function startsWord(text: string, at: number): boolean {
  return at === 0 || WORD_BREAKS.includes(text.charAt(at - 1));
}

/** A run of letters beats scattered ones, and a run that starts a word or a file's name is best. */
function scoreOf(term: string, text: string): number {
  const nameAt = text.lastIndexOf("/", text.length - 2) + 1;
  const inName = text.indexOf(term, nameAt);
  const run = inName < 0 ? text.indexOf(term) : inName;
  if (run >= 0) {
    const place = (inName >= 0 ? 20 : 0) + (run === nameAt ? 20 : 0);
    return 100 + place + (startsWord(text, run) ? 30 : 0) - text.length / 1000;
  }
  let [from, score] = [0, -text.length / 1000];
  for (const letter of term) {
    const at = text.indexOf(letter, from);
    if (at < 0) return Number.NEGATIVE_INFINITY;
    if (at > from) score -= startsWord(text, at) ? 1 : 4;
    from = at + letter.length;
  }
  return score;
}

/**
 * The items that hold the letters of each word of the query in order, best first, ignoring case.
 * A blank query keeps them all as they are.
 */
export function fuzzyFilter<Item>(
  query: string,
  items: readonly Item[],
  textOf: (item: Item) => string = String,
): Item[] {
  const terms = fold(query).split(/\s+/).filter(Boolean);
  if (terms.length === 0) return [...items];
  return items
    .flatMap((item) => {
      const text = fold(textOf(item));
      const score = terms.reduce((sum, term) => sum + scoreOf(term, text), 0);
      return Number.isFinite(score) ? [{ item, score }] : [];
    })
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
