import { statSync } from "node:fs";
import { type LogExtent, scanLog } from "./log-reader.js";

const MAX_LOGS = 2048;

/** Remembers the length of the logs used last, so that checking `expected` costs one `stat`. */
export class ExtentCache {
  /** Least recently used first. */
  readonly #extents = new Map<string, LogExtent>();

  /** The log as it is now, counted again only if it has changed. `undefined` if there is none. */
  current(path: string): LogExtent | undefined | Promise<LogExtent | undefined> {
    const now = statSync(path, { throwIfNoEntry: false });
    if (!now) return undefined;
    const known = this.#extents.get(path);
    if (known?.ino === now.ino && known.size === now.size && known.mtimeMs === now.mtimeMs) {
      return known;
    }
    return scanLog(path).then((extent) => this.remember(path, extent));
  }

  /** Records a log's extent, or with `undefined` forgets it. */
  remember(path: string, extent: LogExtent | undefined): LogExtent | undefined {
    this.#extents.delete(path);
    // A torn end may be replaced by records of the same size, which the stamp could miss.
    if (extent?.tornBytes === 0) this.#extents.set(path, extent);
    if (this.#extents.size > MAX_LOGS) {
      const [oldest = ""] = this.#extents.keys();
      this.#extents.delete(oldest);
    }
    return extent;
  }
}
