import type { SessionConductor } from "../conductor/index.js";
import type { AgentTool } from "../runtime/index.js";
import { Access } from "./access.js";
import { actionTool } from "./action-tool.js";
import { attach, type SaasAttachOptions } from "./attach.js";
import type {
  SaasBackend,
  SaasConnection,
  SaasConnectLink,
  SaasGatewayOptions,
  SaasGrant,
  SaasRequestOptions,
  SaasToolkit,
} from "./contract.js";
import { Service } from "./service.js";

/** The gateway as one end user's agent may use it. It is cheap to make, and holds no state. */
export interface SaasUser {
  /** Adds the control tools to a session's own, then whatever its model enables. The result takes them away. */
  attach(session: SessionConductor, options?: SaasAttachOptions): () => void;
  /** The toolkits in scope. */
  toolkits(options?: SaasRequestOptions): Promise<SaasToolkit[]>;
  /** A toolkit's tools in scope, ready for any agent or conductor. */
  tools(toolkit: string, options?: SaasRequestOptions): Promise<AgentTool[]>;
  /** The user's connections to toolkits in scope, newest first. */
  connections(options?: SaasRequestOptions): Promise<SaasConnection[]>;
  /** Begins a connection, and gives the link at which the user finishes it. */
  connect(toolkit: string, options?: SaasRequestOptions): Promise<SaasConnectLink>;
  /** Resolves to nothing unless the connection is this user's, and in scope. */
  checkConnection(
    connectionId: string,
    options?: SaasRequestOptions,
  ): Promise<SaasConnection | undefined>;
}

/** One for the whole app. Its users share only the cached catalog. */
export interface SaasGateway {
  forUser(grant: SaasGrant): SaasUser;
}

const signalOf = (options?: SaasRequestOptions): AbortSignal =>
  options?.signal ?? new AbortController().signal;

/**
 * Offers a backend's SaaS actions as tools. Scope and user are checked whenever one runs.
 *
 * @example
 * ```ts
 * const saas = createSaasGateway(composioBackend());
 * const scope = new ScopePlanner().toolkits("github");
 * saas.forUser({ userId, scope }).attach(session);
 * ```
 */
export function createSaasGateway(
  backend: SaasBackend,
  options: SaasGatewayOptions = {},
): SaasGateway {
  const service = new Service(backend, options);
  return {
    forUser(grant) {
      const access = new Access(service, grant);
      return {
        attach: (session, options) => attach(session, access, options),
        toolkits: (request) => access.toolkits(signalOf(request)),
        tools: async (toolkit, request) =>
          (await access.tools(toolkit, signalOf(request))).map((tool) => actionTool(access, tool)),
        connections: (request) => access.connections(undefined, signalOf(request)),
        connect: (toolkit, request) => access.connect(toolkit, signalOf(request)),
        checkConnection: (connectionId, request) => access.check(connectionId, signalOf(request)),
      };
    },
  };
}
