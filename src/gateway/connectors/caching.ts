import type { CacheTtl, Model } from "../contract.js";
import type { GatewayError } from "../gateway-error.js";
import { configError } from "../providers/check.js";
import type { Route } from "../providers/resolve.js";

/** The older models that Bedrock and Vertex cache for five minutes only. */
const BEFORE_HOUR_ON_BEDROCK = /claude-(3|[a-z]+-4(-1)?-\d{8})/i;
const BEFORE_HOUR_ON_VERTEX = /^claude-3/;

/** The lifetime that a model's cache has when `asked` is asked for. */
export function cacheTtlOf(model: Model, asked: CacheTtl | undefined): CacheTtl {
  return asked === "1h" && cachesForAnHour(model) ? "1h" : "5m";
}

function cachesForAnHour({ api, provider, id, name }: Model): boolean {
  if (api === "anthropic-messages")
    return !(provider === "vertex" && BEFORE_HOUR_ON_VERTEX.test(id));
  if (api === "bedrock-converse" && BEFORE_HOUR_ON_BEDROCK.test(id)) return false;
  return /claude/i.test(`${id} ${name}`);
}

export function noKeepAlive({ model }: Route): GatewayError {
  return configError(
    `"${model.provider}/${model.id}" takes no keep-alive for this request. That needs Anthropic's Messages API, with no thinking budget and no forced call.`,
  );
}
