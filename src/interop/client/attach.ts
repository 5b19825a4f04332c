import { toolShare } from "../../capabilities/internal.js";
import type { SessionConductor } from "../../conductor/index.js";
import { outlineOf } from "../../conductor/internal.js";
import type { AgentTool } from "../../runtime/index.js";
import { checkOptions } from "../check-options.js";
import type { McpAttachOptions, McpFleet } from "../contract.js";
import { McpError } from "../mcp-error.js";
import { type Load, latest, loadedIn, SEARCH_TOOL, searchTool } from "./tool-search.js";

/** Keeps a session's tools in step with a fleet's. What a search loaded belongs to that session alone. */
export function attach(
  fleet: McpFleet,
  session: SessionConductor,
  options: McpAttachOptions = {},
): () => void {
  checkOptions("attach()", options, ["onDemand"]);
  const { onDemand = false } = options;
  if (onDemand && session.tools().some(({ name }) => name === SEARCH_TOOL)) {
    const advice = "Detach that one first, or put all the servers in one fleet.";
    throw new McpError("config", `This session already has a fleet on demand. ${advice}`);
  }
  const offer = toolShare(session);
  const stops: (() => void)[] = [];
  let loaded: readonly Load[] = [];

  function load(loads: readonly Load[]): void {
    loaded = [...loaded, ...loads];
    follow();
  }

  function chosen(all: readonly AgentTool[]): readonly AgentTool[] {
    if (!onDemand || all.length === 0) return all;
    const byName = new Map(all.map((tool) => [tool.name, tool]));
    // These are the real tools, so policy and approvals see them as they would any other.
    const found = latest(loaded).flatMap(({ name, loadedBy }) => {
      const tool = byName.get(name);
      return tool ? { ...tool, loadedBy } : [];
    });
    return [searchTool(fleet.status(), all, load), ...found];
  }

  function follow(): void {
    if (stops.length > 0 && !offer(chosen(fleet.tools()))) detach();
  }

  function detach(): void {
    for (const stop of stops.splice(0)) stop();
    offer([]);
  }

  if (onDemand) {
    // A reset comes at once, and again on `resume`, `fork` and `newSession`.
    const stop = session.subscribe(
      (signal) => {
        if (signal.kind !== "reset") return;
        loaded = loadedIn(outlineOf(signal));
        follow();
      },
      { detail: true },
    );
    stops.push(stop);
  }
  // The host's own `setTools` may have left the fleet's out.
  stops.push(session.subscribe(({ kind }) => void (kind === "prompt" && follow())));
  stops.push(fleet.subscribe(({ kind }) => kind === "tools" && follow()));
  follow();
  return detach;
}
