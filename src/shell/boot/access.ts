import { createMatcher, type ModelMatcher } from "../../conductor/index.js";
import {
  type CredentialStore,
  fileCredentialStore,
  type GatewayOptions,
  listProviders,
  resolveModel,
  storedApiKeys,
} from "../../gateway/index.js";
import { type Io, UsageError } from "../contract.js";
import type { Places } from "./places.js";
import type { Settings } from "./settings-schema.js";

/** How the command reaches models, and which of them it has a key for. */
export type Access = {
  readonly gateway: GatewayOptions;
  readonly credentials: CredentialStore;
  /** Ranks the usable providers first. */
  readonly matcher: ModelMatcher;
  readonly usable: ReadonlySet<string>;
};

const NO_KEY = `No API key was found. Add one in any of these ways:
  continuo auth login anthropic      or openai, google, openrouter, …
  export ANTHROPIC_API_KEY=…         or OPENAI_API_KEY, GEMINI_API_KEY, …
  continuo -m ollama/<model>         a local server needs no key
\`continuo auth status\` lists every provider.`;

export async function accessOf(places: Places, settings: Settings, { env }: Io): Promise<Access> {
  const { providers = {} } = settings;
  const credentials = fileCredentialStore(places.credentials);
  const oauth = Object.fromEntries(
    Object.entries(providers).flatMap(([id, config]) => (config.oauth ? [[id, config.oauth]] : [])),
  );
  const gateway = { providers, env, getApiKey: storedApiKeys(credentials, { oauth, env }) };
  const stored = await credentials.list();
  const usable = listProviders(gateway)
    .filter(({ id, configured }) => configured || stored.includes(id) || providers[id]?.headers)
    .map(({ id }) => id);
  // The matcher cannot ask getApiKey, and never sends a request, so any key tells it enough.
  const keyed = Object.fromEntries(usable.map((id) => [id, { ...providers[id], apiKey: "set" }]));
  const matcher = createMatcher({ env, providers: { ...providers, ...keyed } });
  return { gateway, credentials, matcher, usable: new Set(usable) };
}

/** The full id of the model that was named, or else of the best one that has a key. */
export function pickModel({ matcher, usable, gateway }: Access, name: string | undefined): string {
  if (name?.includes("/") && !/\*|\/$/.test(name)) {
    resolveModel(name, gateway);
    return name;
  }
  if (name !== undefined) return matcher.resolve({ pattern: name }).id;
  const best = matcher.resolve();
  if (usable.has(best.provider)) return best.id;
  const [provider] = usable;
  if (!provider) throw new UsageError(NO_KEY, "no_key");
  throw new UsageError(`Name a model with -m ${provider}/<model>, or as "model" in the settings.`);
}

/** Refuses a model whose first request could only fail for want of a key. */
export function requireKey({ usable, gateway }: Access, modelId: string): void {
  const provider = listProviders(gateway).find(({ id }) => modelId.startsWith(`${id}/`));
  const [variable] = provider?.keyVariables ?? [];
  if (!provider || !variable || usable.has(provider.id)) return;
  throw new UsageError(
    `${modelId} needs an API key. Run \`continuo auth login ${provider.id}\`, or set ${variable}.`,
    "no_key",
  );
}
