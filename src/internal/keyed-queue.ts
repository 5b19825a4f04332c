/** Runs `work` once all earlier work with the same key has settled. */
export type KeyedQueue = <T>(key: string, work: () => Promise<T>) => Promise<T>;

/** A queue for each key, which holds nothing for a key that is idle. */
export function keyedQueue(): KeyedQueue {
  const tails = new Map<string, Promise<void>>();
  return (key, work) => {
    const result = tails.get(key)?.then(work) ?? work();
    const forget = (): void => {
      if (tails.get(key) === tail) tails.delete(key);
    };
    const tail = result.then(forget, forget);
    tails.set(key, tail);
    return result;
  };
}
