import { toolRegistry } from "../capabilities/index.js";
import type { SessionConductor } from "../conductor/index.js";
import type { AgentTool } from "../runtime/index.js";
import type { Access } from "./access.js";
import { actionTool } from "./action-tool.js";
import { enableTool, searchTool } from "./catalog-tools.js";
import { connectTool, statusTool } from "./connection-tools.js";
import type { SaasConnectLink, SaasTool } from "./contract.js";
import { enabledBy, newest } from "./enabled.js";
import { SaasError } from "./saas-error.js";

/** What a session has beside the tools that its model enables. */
export type SaasAttachOptions = {
  /** The session's other tools, or `[]`. Required, since attaching replaces the session's list. */
  readonly tools: readonly AgentTool[];
  /** How many tools the model may have enabled. Past that, the oldest give way. Default 64. */
  readonly maxTools?: number;
  /** Takes a connect link to the user, so that neither the model nor the transcript sees it. */
  readonly onConnect?: (link: SaasConnectLink) => void | Promise<void>;
};

/** A gateway's hold on one session's tools. */
export interface SaasAttachment {
  /** Replaces the session's other tools. Use it in place of the session's own `setTools`. */
  setTools(tools: readonly AgentTool[]): void;
  /** Leaves the session with only its other tools. */
  detach(): void;
}

type ToolHost = Pick<SessionConductor, "subscribe" | "setTools">;

/** Keeps a session's tools in step with what its active branch has enabled. */
export function attach(
  session: ToolHost,
  access: Access,
  options: SaasAttachOptions,
): SaasAttachment {
  const { maxTools = 64, onConnect } = options;
  if (!Number.isInteger(maxTools) || maxTools < 1) {
    throw new SaasError("config", `maxTools must be a whole number from 1, but is ${maxTools}.`);
  }
  let controls = [
    searchTool(access),
    enableTool(access, maxTools),
    connectTool(access, onConnect),
    statusTool(access),
  ];
  let others = options.tools;
  let enabled: readonly SaasTool[] = [];

  function offer(tools: readonly AgentTool[]): void {
    const fixed = toolRegistry([...toolRegistry(tools).list(), ...controls]);
    const actions = enabled
      .filter((tool) => access.allows(tool))
      .map((tool) => actionTool(access, tool));
    session.setTools([...fixed.list(), ...actions.filter(({ name }) => !fixed.get(name))]);
    others = tools;
  }

  function enable(tools: readonly SaasTool[]): void {
    enabled = newest(tools, maxTools);
    offer(others);
  }

  // Once outside the subscription, where a mistake in the tools reaches the caller.
  offer(others);
  // Signals are synchronous, so the tools are in place before the next request is built.
  const unsubscribe = session.subscribe(
    (signal) => {
      if (signal.kind === "reset")
        enable(signal.messages.flatMap(({ message }) => enabledBy(message)));
      else if (signal.kind === "prompt") offer(others);
      else if (signal.kind === "message") {
        const added = enabledBy(signal.message);
        if (added.length > 0) enable([...enabled, ...added]);
      }
    },
    { detail: true },
  );

  return {
    setTools: offer,
    detach() {
      unsubscribe();
      controls = [];
      enable([]);
    },
  };
}
