import { joinBytes } from "../../internal/index.js";
import type { HttpRequest } from "./transport.js";

/** Below this, copying a piece of the body costs less than writing it on its own. */
const SMALL_BYTES = 64 * 1024;

/** A request as it is written: in few pieces, and with its length. */
export function withLength({ url, headers, body }: HttpRequest): HttpRequest {
  const length = body.reduce((sum, piece) => sum + piece.length, 0);
  return { url, headers: { ...headers, "content-length": String(length) }, body: joinSmall(body) };
}

/** A body with each run of small pieces joined into one. */
function joinSmall(pieces: readonly Uint8Array[]): Uint8Array[] {
  const runs: Uint8Array[][] = [];
  let small: Uint8Array[] | undefined;
  for (const piece of pieces) {
    if (piece.length >= SMALL_BYTES) {
      runs.push([piece]);
      small = undefined;
    } else if (small) small.push(piece);
    else {
      small = [piece];
      runs.push(small);
    }
  }
  return runs.map(joined);
}

export function joined(pieces: readonly Uint8Array[]): Uint8Array {
  return pieces.length === 1 ? (pieces[0] as Uint8Array) : joinBytes(pieces);
}
