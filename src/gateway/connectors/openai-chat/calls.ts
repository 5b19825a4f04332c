import { isRecord } from "../../../internal/index.js";
import { asFields, asText, type Fields, parseJson } from "../../json.js";
import type { BlockDraft, ReplyDraft } from "../../reply/reply-draft.js";

/** A call, with the id and name that the server gave it. */
type Seen = { readonly draft: BlockDraft; readonly id: string; name: string; lastPiece: string };

/**
 * Sorts the fragments of tool calls into calls. Servers omit or repeat indexes, ids and names in
 * every combination, so no one of them is trusted alone.
 */
export function callReader(reply: ReplyDraft): (fragment: Fields) => void {
  const byIndex = new Map<unknown, Seen[]>();
  let latest: Seen[] = [];

  return (fragment) => {
    const { name: givenName, arguments: given } = asFields(fragment.function);
    const id = asText(fragment.id);
    const name = asText(givenName);
    const piece = isRecord(given) ? JSON.stringify(given) : asText(given);
    const index = fragment.index ?? undefined;

    const peers =
      index === undefined
        ? latest
        : (byIndex.get(index) ?? (strays(latest, id, name) ? latest : []));
    let call = continued(peers, id, name, piece);
    if (!call) {
      if (!id && !name && !piece) return;
      call = { draft: reply.openCall(id, name), id, name, lastPiece: "" };
      peers.push(call);
      byIndex.set(index, peers);
    }
    latest = peers;
    call.name ||= name;
    reply.nameCall(call.draft, name);
    reply.append(call.draft, piece);
    if (piece) call.lastPiece = piece;
    // Gemini's compatible endpoint puts a call's signature here.
    if (fragment.extra_content) call.draft.opaque = { extra: fragment.extra_content };
  };
}

/** Whether a fragment at a new index carries on the latest call: some servers count fragments. */
function strays(latest: readonly Seen[], id: string, name: string): boolean {
  const call = latest.at(-1);
  return call !== undefined && !name && (id ? id === call.id : !isComplete(call));
}

/** The call at this index that a fragment belongs to, or undefined if it starts another. */
function continued(
  peers: readonly Seen[],
  id: string,
  name: string,
  piece: string,
): Seen | undefined {
  const sameId = id ? peers.findLast((peer) => peer.id === id) : undefined;
  const call = sameId ?? peers[peers.length - 1];
  if (!call) return undefined;
  if (id && call.id && !sameId) return name || (!piece && isComplete(call)) ? undefined : call;
  if (!name || !call.name) return call;
  if (name !== call.name) return undefined;
  // The name again: either it comes with every fragment, or the same tool is being called twice.
  const mayRestart = piece ? piece.trimStart().startsWith("{") : !id;
  return mayRestart && isComplete(call) ? undefined : call;
}

function isComplete({ draft, lastPiece }: Seen): boolean {
  return lastPiece.trimEnd().endsWith("}") && parseJson(draft.text) !== undefined;
}
