import { cell } from "./cell.js";
import type { SignalSource, ViewStore } from "./contract.js";
import { emptyView, reduceView } from "./reduce-view.js";

/**
 * Keeps a view of a conductor in the same process, from now until it is disposed or `close()`.
 *
 * @example
 * ```ts
 * const store = viewStore(session);
 * const view = useSyncExternalStore(store.subscribe, store.getSnapshot);
 * ```
 */
export function viewStore(source: SignalSource): ViewStore & { readonly close: () => void } {
  const { subscribe, getSnapshot, set } = cell(emptyView);
  const close = source.subscribe((signal) => set(reduceView(getSnapshot(), signal)), {
    detail: true,
  });
  return { subscribe, getSnapshot, close };
}
