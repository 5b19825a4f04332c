import type { Segment } from "./contract.js";

/** A segment with those under it, in the order that they started. */
export type SegmentTree = { readonly segment: Segment; readonly children: SegmentTree[] };

/** Nests segments. One whose parent is missing becomes a root. */
export function treesOf(segments: readonly Segment[]): SegmentTree[] {
  const ordered = segments.toSorted((a, b) => a.startedAt - b.startedAt);
  const nodes = new Map<string | undefined, SegmentTree>(
    ordered.map((segment) => [segment.id, { segment, children: [] }]),
  );
  const roots: SegmentTree[] = [];
  for (const node of nodes.values())
    (nodes.get(node.segment.parentId)?.children ?? roots).push(node);
  return roots;
}

/** Gathers segments until their root arrives, which it does last, and then hands the trace on. */
export function byTrace(handle: (trace: readonly Segment[]) => void): (segment: Segment) => void {
  const open = new Map<string, Segment[]>();
  return (segment) => {
    const trace = open.get(segment.traceId) ?? [];
    trace.push(segment);
    if (segment.parentId !== undefined) open.set(segment.traceId, trace);
    else {
      open.delete(segment.traceId);
      handle(trace);
    }
  };
}
