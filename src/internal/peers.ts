import { codeOf } from "./unknown.js";

/** Loads an optional peer. If it is missing, the error says what needs it and what to install. */
export async function importPeer<T>(
  feature: string,
  packages: string,
  load: () => Promise<T>,
): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    if (!/MODULE_NOT_FOUND$/.test(codeOf(cause) ?? "")) throw cause;
    const message = `${feature} needs an optional package. Install it with: npm install ${packages}`;
    throw Object.assign(new Error(message, { cause }), { code: "missing_peer" });
  }
}
