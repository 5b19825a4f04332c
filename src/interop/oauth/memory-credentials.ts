import type { Credential, CredentialStore } from "../../gateway/index.js";
import { keyedQueue } from "../../internal/index.js";

/** A store that lasts as long as the object does. */
export function memoryCredentials(): CredentialStore {
  const entries = new Map<string, Credential>();
  const inTurn = keyedQueue();
  return {
    get: async (key) => entries.get(key),
    list: async () => [...entries.keys()],
    update: (key, change) =>
      inTurn(key, async () => {
        const next = await change(entries.get(key));
        if (next) entries.set(key, next);
        else entries.delete(key);
        return next;
      }),
  };
}
