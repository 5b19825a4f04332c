type Cleanup = () => void | Promise<void>;

/** What tools and commands have left running, to be ended when the conductor leaves their session. */
export class Lifetime {
  readonly #cleanups = new Set<Cleanup>();
  ended = false;

  constructor(private readonly onError: (error: unknown) => void) {}

  /** Returns the function that takes the clean-up off again. */
  add(cleanup: Cleanup): () => void {
    this.#cleanups.add(cleanup);
    if (this.ended) void this.end();
    return () => void this.#cleanups.delete(cleanup);
  }

  async end(): Promise<void> {
    this.ended = true;
    const cleanups = [...this.#cleanups];
    this.#cleanups.clear();
    await Promise.all(cleanups.map((cleanup) => (async () => cleanup())().catch(this.onError)));
  }
}
