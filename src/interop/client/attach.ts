import type { SessionConductor } from "../../conductor/index.js";
import { codeOf } from "../../internal/index.js";
import type { AgentLike, AgentTool } from "../../runtime/index.js";
import type { McpAttachOptions, McpFleet } from "../contract.js";
import { loadedIn, searchTool } from "./tool-search.js";

type Host = SessionConductor | AgentLike;

/** Keeps a session's tools in step with a fleet's. What a search loaded belongs to that session alone. */
export function attach(fleet: McpFleet, host: Host, options: McpAttachOptions = {}): () => void {
  const { tools: own = [], onDemand = false } = options;
  let loaded = new Set(onDemand ? loadedBy(host) : []);

  function load(names: readonly string[]): void {
    loaded = new Set([...loaded, ...names]);
    offer();
  }

  function chosen(all: readonly AgentTool[]): readonly AgentTool[] {
    if (!onDemand || all.length === 0) return all;
    const byName = new Map(all.map((tool) => [tool.name, tool]));
    // These are the real tools, so policy and approvals see them as they would any other.
    const found = [...loaded].flatMap((name) => byName.get(name) ?? []);
    return [searchTool(fleet.status(), all, load), ...found];
  }

  function offer(): void {
    if (isAttached) host.setTools([...own, ...chosen(fleet.tools())]);
  }

  function follow(): void {
    try {
      offer();
    } catch (error) {
      if (codeOf(error) !== "disposed") throw error;
      detach();
    }
  }

  function detach(): void {
    isAttached = false;
    for (const stop of stops) stop();
  }

  let isAttached = true;
  offer();
  const stops = [fleet.subscribe(({ kind }) => kind === "tools" && follow())];
  if (onDemand && "branch" in host) {
    stops.push(
      onNewHistory(host, () => {
        loaded = new Set(loadedBy(host));
        follow();
      }),
    );
  }
  return detach;
}

function loadedBy(host: Host): string[] {
  return loadedIn(
    "branch" in host ? host.branch().map(({ content }) => content) : host.state.messages,
  );
}

/** Fires on `resume`, `fork`, `newSession` and their like. */
function onNewHistory(session: SessionConductor, handler: () => void): () => void {
  return session.subscribe(({ kind }) => kind === "reset" && handler(), { detail: true });
}
