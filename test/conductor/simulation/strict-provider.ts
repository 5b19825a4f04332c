import { type AgentMessage, type Api, complete, resolveModel } from "continuo/gateway";
import type { ModelRequest } from "continuo/testing";
import { validateRequest } from "../../../src/testing/mock-provider/validate.js";

/** The gateway would mend a bad pairing, but a host's own model gets the history as it is. */
function pairingFault(messages: readonly AgentMessage[]): string | undefined {
  let open: string[] = [];
  for (const message of messages) {
    if (message.role === "toolResult") {
      if (!open.includes(message.toolCallId)) return "A result has no call.";
      open = open.filter((id) => id !== message.toolCallId);
    } else if (open.length > 0) break;
    else if (message.role === "assistant") {
      open = message.content.flatMap((block) => (block.type === "toolCall" ? block.id : []));
    }
  }
  return open.length > 0 ? "A call has no result." : undefined;
}

/** Why a provider would refuse the request, as the real connector encodes it, if it would. */
export async function refusalOf({ modelId, conversation }: ModelRequest) {
  const { api, id } = resolveModel(modelId);
  let refusal: string | undefined = "The request was never sent.";
  await complete(modelId, conversation, {
    env: { AWS_REGION: "us-east-1" },
    getApiKey: () => "key",
    async fetch(_url: unknown, init: { body?: unknown }) {
      refusal = validateRequest(api as Api, await new Response(init.body as string).json(), id);
      throw new Error("Only the request matters.");
    },
  }).catch(() => undefined);
  return pairingFault(conversation.messages) ?? refusal;
}
