import { defineTool, toolOutcome } from "../capabilities/index.js";
import type { AgentTool } from "../runtime/index.js";
import { type Access, preferred, standing } from "./access.js";
import { TOOLKIT } from "./catalog-tools.js";
import type { SaasConnectLink } from "./contract.js";

const THEN_WAIT = "End your turn now. When they say that they are done, check with saas_status.";

/** Says so if every tool in scope runs without an account. */
async function needsNoAccount(
  access: Access,
  toolkit: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const tools = await access.tools(toolkit, signal);
  return tools.length > 0 && tools.every(({ noAuth }) => noAuth)
    ? `${toolkit} needs no account.`
    : undefined;
}

export function connectTool(
  access: Access,
  onConnect?: (link: SaasConnectLink) => void | Promise<void>,
): AgentTool {
  return defineTool<{ toolkit: string }>({
    name: "saas_connect",
    description:
      "Ask the user to connect their account at a service, when it is not connected or has expired.",
    parameters: { type: "object", properties: { toolkit: TOOLKIT }, required: ["toolkit"] },
    async execute(args, { signal }) {
      const toolkit = await access.resolve(args.toolkit, signal);
      const current = await access.connection(toolkit, signal);
      if (current?.status === "active") return standing(toolkit, current);
      const needless = await needsNoAccount(access, toolkit, signal);
      if (needless) return needless;

      const link = await access.connect(toolkit, signal);
      if (!onConnect) {
        const content = `Ask the user to open this link to connect ${toolkit}: ${link.url}\n${THEN_WAIT}`;
        return toolOutcome({ content, details: { link } });
      }
      await onConnect(link);
      return `The user has been sent a link to connect ${toolkit}. ${THEN_WAIT}`;
    },
  });
}

export function statusTool(access: Access): AgentTool {
  return defineTool<{ toolkit?: string }>({
    name: "saas_status",
    description:
      "Check whether the user's account at a service is connected. Name no toolkit to see them all.",
    parameters: { type: "object", properties: { toolkit: TOOLKIT } },
    readOnly: true,
    async execute(args, { signal }) {
      if (args.toolkit) {
        const toolkit = await access.resolve(args.toolkit, signal);
        const current = await access.connection(toolkit, signal);
        return (
          (!current && (await needsNoAccount(access, toolkit, signal))) ||
          standing(toolkit, current)
        );
      }
      const all = await access.connections(undefined, signal);
      const lines = [...new Set(all.map(({ toolkit }) => toolkit))].map((toolkit) =>
        standing(toolkit, preferred(all.filter((it) => it.toolkit === toolkit))),
      );
      return lines.join("\n") || "The user has connected no account.";
    },
  });
}
