/** Thirty-two bits of FNV-1a, which can be carried on from an earlier result. Not for security. */
export function fingerprint(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return hash >>> 0;
}

/** The call ids that a request has used so far. */
export type UsedIds = { has(id: string): boolean; add(id: string): void; readonly size: number };

/** A call's own id if the target takes it and it is still free, else nine letters and digits. */
export function claimCallId(id: string, legal: RegExp, used: UsedIds): string {
  let claimed = id;
  // Mixing in the count finds a free id at once, however often a server has repeated this one.
  for (let attempt = used.size; !legal.test(claimed) || used.has(claimed); attempt++) {
    claimed = `id${digest(`${attempt}:${id}`)}`;
  }
  used.add(claimed);
  return claimed;
}

/** A tool's name in the form that every dialect takes. Names that differ stay different. */
export function wireName(name: string): string {
  if (/^[A-Za-z_][\w-]{0,63}$/.test(name)) return name;
  return `_${name.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest(name)}`;
}

function digest(text: string): string {
  return fingerprint(text).toString(36).padStart(7, "0");
}
