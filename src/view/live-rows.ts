import type { Row, ToolRow, View } from "./contract.js";
import { isUnanswered, replyKey } from "./entry-rows.js";

const NO_ARGS = Object.freeze({});

/** Derives the live rows afresh, at a cost that depends on one reply, and reuses the unchanged. */
export function liveRows(view: View): readonly Row[] {
  const { leaf, open, callIds, partial, running } = view.workings;
  const { text, thinking, toolCalls } = partial;
  const rows = open.map((row) => (isUnanswered(row) ? withActivity(row, view) : row));
  if (text || thinking) {
    rows.push({ kind: "assistant", key: replyKey(leaf, "reply"), text, thinking, streaming: true });
  }
  toolCalls.forEach(({ id, name, argumentsText: argsText }, index) => {
    rows.push(withActivity({ ...bareCall(replyKey(leaf, index), id, name), argsText }, view));
  });
  // An agent without hooks runs its calls before the conductor has their reply.
  for (const { id, name } of running) {
    if (callIds.includes(id) || toolCalls.some((call) => call.id === id)) continue;
    rows.push(withActivity(bareCall(`running/${id}`, id, name), view));
  }
  if (view.fault) rows.push({ kind: "fault", key: "/fault", fault: view.fault });
  return reusing(view.live, rows);
}

function bareCall(key: string, callId: string, name: string): ToolRow {
  return { kind: "tool", key, callId, name, status: "streaming", args: NO_ARGS };
}

function withActivity(row: ToolRow, { approvals, workings }: View): ToolRow {
  const approval = approvals.find(({ callId }) => callId === row.callId);
  if (approval) return { ...row, status: "approval", approval };
  const tool = workings.running.find(({ id }) => id === row.callId);
  return tool ? { ...row, status: "running", progress: tool.progress } : row;
}

function reusing(before: readonly Row[], rows: readonly Row[]): readonly Row[] {
  const known = new Map(before.map((row) => [row.key, row]));
  const after = rows.map((row) => {
    const old = known.get(row.key);
    return old && shallowEqual(old, row) ? old : row;
  });
  return shallowEqual(before, after) ? before : after;
}

export function shallowEqual<T extends object>(a: T, b: T): boolean {
  const keys = Object.keys(a) as (keyof T)[];
  return keys.length === Object.keys(b).length && keys.every((key) => a[key] === b[key]);
}
