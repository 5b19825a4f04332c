import { oneLine } from "../internal/index.js";
import type {
  SaasConnection,
  SaasConnectLink,
  SaasGrant,
  SaasScope,
  SaasTool,
  SaasToolkit,
} from "./contract.js";
import { SaasError } from "./saas-error.js";
import type { Service } from "./service.js";

const NAMES_SHOWN = 20;

/** The service as one grant sees it. Every request for a user goes through here. */
export class Access {
  readonly userId: string;
  readonly #scope: () => SaasScope;

  constructor(
    readonly service: Service,
    { userId, scope }: SaasGrant,
  ) {
    // A backend reads a missing user as its default one, or as everyone.
    if (typeof userId !== "string" || userId === "" || userId !== userId.trim()) {
      throw new SaasError(
        "config",
        "userId must be the end user's id: not empty, and with no space around it.",
      );
    }
    if (typeof scope !== "function" && typeof scope?.allowsTool !== "function") {
      throw new SaasError(
        "config",
        'scope is required, such as new ScopePlanner().toolkits("github").',
      );
    }
    this.userId = userId;
    this.#scope = typeof scope === "function" ? scope : () => scope;
  }

  allows(tool: SaasTool): boolean {
    const scope = this.#scope();
    return scope.allowsToolkit(tool.toolkit) && scope.allowsTool(tool);
  }

  async toolkits(signal: AbortSignal): Promise<SaasToolkit[]> {
    const all = await this.service.toolkits(signal);
    const scope = this.#scope();
    return all.filter(({ slug }) => scope.allowsToolkit(slug));
  }

  /** The catalog's own slug. A model's text never reaches the backend as a toolkit's name. */
  async resolve(name: string, signal: AbortSignal): Promise<string> {
    const slugs = (await this.toolkits(signal)).map(({ slug }) => slug);
    const found = slugs.find((slug) => slug.toLowerCase() === name.trim().toLowerCase());
    if (found !== undefined) return found;
    const more = slugs.length > NAMES_SHOWN ? ` and ${slugs.length - NAMES_SHOWN} more` : "";
    const choices = `${slugs.slice(0, NAMES_SHOWN).join(", ") || "none"}${more}`;
    throw new SaasError(
      "refused",
      `The toolkit "${oneLine(name, 100)}" is not available. Available: ${choices}.`,
    );
  }

  async tools(toolkit: string, signal: AbortSignal): Promise<SaasTool[]> {
    const all = await this.service.tools(await this.resolve(toolkit, signal), signal);
    return all.filter((tool) => this.allows(tool));
  }

  /** Newest first. They are never cached, since a user can revoke one at any time. */
  async connections(toolkit: string | undefined, signal: AbortSignal): Promise<SaasConnection[]> {
    const { service, userId } = this;
    const all = await service.all<SaasConnection>(
      signal,
      ({ id }) => id,
      (cursor) => service.backend.listConnections({ userId, toolkit, cursor }, signal),
    );
    const scope = this.#scope();
    return all.filter(
      (it) => it.toolkit === (toolkit ?? it.toolkit) && scope.allowsToolkit(it.toolkit),
    );
  }

  /** The connection that an action would use, or else the newest one. */
  async connection(toolkit: string, signal: AbortSignal): Promise<SaasConnection | undefined> {
    return preferred(await this.connections(toolkit, signal));
  }

  async connect(name: string, signal: AbortSignal): Promise<SaasConnectLink> {
    const { service, userId } = this;
    const toolkit = await this.resolve(name, signal);
    return service.send("write", signal, () =>
      service.backend.startConnection({ userId, toolkit }, signal),
    );
  }

  async check(connectionId: string, signal: AbortSignal): Promise<SaasConnection | undefined> {
    const { service, userId } = this;
    const found = await service.send("read", signal, () =>
      service.backend.checkConnection({ userId, connectionId }, signal),
    );
    return found && this.#scope().allowsToolkit(found.toolkit) ? found : undefined;
  }
}

export function preferred(connections: readonly SaasConnection[]): SaasConnection | undefined {
  return connections.find(({ status }) => status === "active") ?? connections[0];
}

const STANDING = {
  none: "is not connected. The user must connect it first",
  active: "is connected",
  pending: "is waiting for the user to finish signing in",
  expired: "has an expired connection. The user must connect it again",
  failed: "could not be connected. The user must connect it again",
  disabled: "has a connection that was switched off",
} as const;

/** A sentence for the model on whether a toolkit can be used. */
export function standing(toolkit: string, connection: SaasConnection | undefined): string {
  return `${toolkit} ${STANDING[connection?.status ?? "none"]}.`;
}
