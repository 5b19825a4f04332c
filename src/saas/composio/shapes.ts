import type { Composio } from "@composio/client";
import type { SaasConnection, SaasPage, SaasResult, SaasTool, SaasToolkit } from "../contract.js";

type Account = Composio.ConnectedAccountListResponse["items"][number];

const STATUSES: Readonly<Record<Account["status"], SaasConnection["status"]>> = {
  ACTIVE: "active",
  INITIALIZING: "pending",
  INITIATED: "pending",
  EXPIRED: "expired",
  REVOKED: "expired",
  FAILED: "failed",
  INACTIVE: "disabled",
};

export function toolkitPage({
  items,
  next_cursor,
}: Composio.ToolkitListResponse): SaasPage<SaasToolkit> {
  return {
    items: items.map(({ slug, name, meta }) => ({
      slug,
      name,
      description: meta.description ?? "",
    })),
    nextCursor: next_cursor ?? undefined,
  };
}

export function toolPage({ items, next_cursor }: Composio.ToolListResponse): SaasPage<SaasTool> {
  return {
    items: items.map((tool) => ({
      toolkit: tool.toolkit.slug,
      slug: tool.slug,
      description: tool.description || tool.name,
      parameters: tool.input_parameters ?? {},
      readOnly: tool.tags.includes("readOnlyHint") && !tool.tags.includes("destructiveHint"),
      noAuth: tool.no_auth,
      version: tool.version,
    })),
    nextCursor: next_cursor ?? undefined,
  };
}

/** An account comes with its tokens, which go no further than this. */
export function connectionPage(
  { items, next_cursor }: Composio.ConnectedAccountListResponse,
  userId: string,
): SaasPage<SaasConnection> {
  return {
    // Composio means to stop sending the owner. While it does, it is checked.
    items: items
      .filter(({ user_id }) => !user_id || user_id === userId)
      .map(({ id, toolkit, status, is_disabled }) => ({
        id,
        toolkit: toolkit.slug,
        status: is_disabled ? "disabled" : (STATUSES[status] ?? "failed"),
      })),
    nextCursor: next_cursor ?? undefined,
  };
}

export function resultOf({
  successful,
  data,
  error,
  log_id,
}: Composio.ToolExecuteResponse): SaasResult {
  // A proxy's page with status 200 says nothing of what became of the action.
  if (typeof successful !== "boolean") throw new TypeError("it is not the result of an action.");
  return { data, logId: log_id, ...(!successful && { error: error || "No reason was given." }) };
}
