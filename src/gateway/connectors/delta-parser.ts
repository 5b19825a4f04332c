import { parseJson } from "../json.js";

/** A JSON string. The bound on its escapes keeps a match from outgrowing the engine's stack. */
export const PIECE = /("[^"\\]*(?:\\.[^"\\]*){0,999}")/;

/**
 * Most events are one string in a fixed frame, and matching the frame is cheaper than parsing it.
 * `frame` lists its parts, with `PIECE` as the last group. Any other event is parsed whole.
 */
export function deltaParser(
  frame: readonly RegExp[],
  toEvent: (piece: string, groups: RegExpExecArray) => unknown,
): typeof parseJson {
  const pattern = new RegExp(`^${frame.map((part) => part.source).join("")}$`);
  return (data) => {
    const groups = pattern.exec(data);
    const piece = groups && parseJson(groups[groups.length - 1] as string);
    return groups && typeof piece === "string" ? toEvent(piece, groups) : parseJson(data);
  };
}
