import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";

export const SOURCE_PACKAGE = "@earendil-works/pi-ai";

const prices = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});

const sourceModel = z.object({
  id: z.string(),
  name: z.string(),
  api: z.string(),
  reasoning: z.boolean(),
  input: z.array(z.string()),
  contextWindow: z.int().positive(),
  maxTokens: z.int().positive(),
  cost: prices.extend({ tiers: z.array(prices.extend({ inputTokensAbove: z.int() })).optional() }),
  /** `null` marks a level as refused; a level that is not named is unknown. */
  thinkingLevelMap: z.record(z.string(), z.string().nullable()).optional(),
  compat: z
    .object({
      supportsReasoningEffort: z.boolean().optional(),
      thinkingFormat: z.string().optional(),
    })
    .optional(),
});

const providerFile = z.record(
  z.string(),
  z.record(z.string(), z.looseObject({ type: z.string() })),
);

export type SourceModel = z.infer<typeof sourceModel>;

export type Source = {
  readonly version: string;
  readonly generatedOn: string;
  /** The chat models in one of the source's provider files. */
  models(file: string): SourceModel[];
};

/** Unpacks the source package into a folder. None of its code runs, and nothing is installed. */
export function fetchSource(dir: string, wanted: string | undefined): Source {
  const run = (command: string): string => execSync(command, { cwd: dir, encoding: "utf8" }).trim();
  // Left to choose, npm would pick an old release that suits the running Node.
  const version = wanted ?? run(`npm view ${SOURCE_PACKAGE} dist-tags.latest`);
  if (!/^\d[\w.-]*$/.test(version)) throw new Error(`"${version}" is not a version, like 1.10.0.`);
  run(`tar -xzf ${run(`npm pack --silent --ignore-scripts ${SOURCE_PACKAGE}@${version}`)}`);

  const read = (name: string): unknown =>
    JSON.parse(readFileSync(join(dir, "package/dist/providers/data", `${name}.json`), "utf8"));
  return {
    version,
    generatedOn: z
      .object({ generatedAt: z.string() })
      .parse(read(".manifest"))
      .generatedAt.slice(0, 10),
    models: (file) =>
      Object.values(providerFile.parse(read(file)))
        .flatMap((byId) => Object.values(byId))
        .filter((model) => model.type === "chat")
        .map((model) => sourceModel.parse(model)),
  };
}
