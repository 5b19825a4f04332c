import { toolShare } from "../capabilities/internal.js";
import type { SessionConductor } from "../conductor/index.js";
import { outlineOf } from "../conductor/internal.js";
import type { Access } from "./access.js";
import { actionTool } from "./action-tool.js";
import { enableTool, searchTool } from "./catalog-tools.js";
import { connectTool, statusTool } from "./connection-tools.js";
import type { SaasConnectLink, SaasTool } from "./contract.js";
import { ENABLE, enabledBy, newest } from "./enabled.js";
import { SaasError } from "./saas-error.js";

/** Settings of `SaasUser.attach`. */
export type SaasAttachOptions = {
  /** How many tools the model may have enabled. Past that, the oldest give way. Default 64. */
  readonly maxTools?: number;
  /** Takes a connect link to the user, so that neither the model nor the transcript sees it. */
  readonly onConnect?: (link: SaasConnectLink) => void | Promise<void>;
};

/** Keeps a session's tools in step with what its active branch has enabled. */
export function attach(
  session: SessionConductor,
  access: Access,
  options: SaasAttachOptions = {},
): () => void {
  const { maxTools = 64, onConnect } = options;
  if (!Number.isInteger(maxTools) || maxTools < 1) {
    throw new SaasError("config", `maxTools must be a whole number from 1, but is ${maxTools}.`);
  }
  // The earlier tools would keep their names, and go on acting as the earlier user.
  if (session.tools().some(({ name }) => name === ENABLE)) {
    throw new SaasError("config", "This session already has a SaaS user. Detach that one first.");
  }
  const controls = [
    searchTool(access),
    enableTool(access, maxTools),
    connectTool(access, onConnect),
    statusTool(access),
  ];
  const offer = toolShare(session);
  let enabled: readonly SaasTool[] = [];

  function enable(tools: readonly SaasTool[]): void {
    enabled = newest(tools, maxTools);
    const actions = enabled
      .filter((tool) => access.allows(tool))
      .map((tool) => actionTool(access, tool))
      .filter(({ name }) => !controls.some((control) => control.name === name));
    offer([...controls, ...actions]);
  }

  // Signals are synchronous, so the tools are in place before the next request is built.
  const unsubscribe = session.subscribe(
    (signal) => {
      if (signal.kind === "reset") enable(outlineOf(signal).flatMap(enabledBy));
      else if (signal.kind === "prompt") enable(enabled);
      else if (signal.kind === "message") {
        const added = enabledBy(signal.message);
        if (added.length > 0) enable([...enabled, ...added]);
      }
    },
    { detail: true },
  );

  return () => {
    unsubscribe();
    offer([]);
  };
}
