import { type Model, resolveModel } from "../../gateway/index.js";
import { accessOf } from "../boot/access.js";
import { placesOf } from "../boot/places.js";
import { loadSettings } from "../boot/settings.js";
import type { Flags, Io } from "../contract.js";
import { screenOn } from "../output/screen.js";
import { jsonLine, table } from "../output/wording.js";

const HEADINGS = ["MODEL", "CONTEXT", "$/M IN", "$/M OUT", "CAN"];

function rowOf({ provider, id, contextWindow, cost, reasoning, input }: Model): string[] {
  const skills = [reasoning && "think", input.includes("image") && "see"].filter(Boolean);
  const prices = [cost?.input, cost?.output].map((price) => `${price ?? "?"}`);
  return [
    `${provider}/${id}`,
    `${Math.round(contextWindow / 1000)}k`,
    ...prices,
    skills.join(", "),
  ];
}

/** Lists the matching models that have a key, or all of them if none has. */
export async function listModels(
  io: Io,
  flags: Flags & { readonly all?: boolean },
  pattern?: string,
): Promise<void> {
  const places = await placesOf(flags, io);
  const access = await accessOf(places, await loadSettings(places, io), io);
  const matches = access.matcher.list({ pattern });
  // A miss throws, with the nearest ids.
  if (matches.length === 0) access.matcher.resolve({ pattern });
  const usable = matches.filter(({ provider }) => access.usable.has(provider));
  const cards = flags.all || usable.length === 0 ? matches : usable;
  const models = cards.map(({ id }) => resolveModel(id, access.gateway));
  if (flags.json) io.stdout.write(jsonLine(models));
  else screenOn(io.stdout, io).write(table([HEADINGS, ...models.map(rowOf)]));
  if (usable.length === 0) io.warn("None of these has a key yet. See `continuo auth status`.");
}
