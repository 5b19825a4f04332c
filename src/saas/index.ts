export type { SaasAttachOptions } from "./attach.js";
export { composioBackend } from "./composio/backend.js";
export type { ComposioOptions } from "./composio/client.js";
export type {
  SaasAction,
  SaasBackend,
  SaasConnection,
  SaasConnectLink,
  SaasGatewayOptions,
  SaasGrant,
  SaasPage,
  SaasRequestOptions,
  SaasResult,
  SaasScope,
  SaasTool,
  SaasToolkit,
} from "./contract.js";
export { createSaasGateway, type SaasGateway, type SaasUser } from "./gateway.js";
export { SaasError, type SaasErrorKind } from "./saas-error.js";
export { ScopePlanner } from "./scope-planner.js";
