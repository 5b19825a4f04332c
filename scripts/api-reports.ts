// Compares each built barrel with its report in api/. With --update, rewrites the reports.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import {
  CompilerState,
  Extractor,
  ExtractorConfig,
  ExtractorLogLevel,
} from "@microsoft/api-extractor";
import { entryPoints } from "./entry-points.js";

const localBuild = process.argv.includes("--update");
const declarationsOf = (name: string): string => resolve(`dist/${name}.d.ts`);
const names = Object.keys(entryPoints);

function configFor(name: string): ExtractorConfig {
  const compilerOptions = { strict: true, module: "nodenext", target: "esnext", types: ["node"] };
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: resolve("package.json"),
    configObject: {
      projectFolder: resolve("."),
      mainEntryPointFilePath: declarationsOf(name),
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: names.map(declarationsOf) } },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: "api",
        reportTempFolder: ".cache/api",
      },
      // A barrel's signatures use other layers' types, each of which has one home.
      messages: { extractorMessageReporting: { default: { logLevel: ExtractorLogLevel.None } } },
    },
  });
}

mkdirSync("api", { recursive: true });
const compilerState = CompilerState.create(configFor("index"));
const failed = names.filter(
  (name) => !Extractor.invoke(configFor(name), { compilerState, localBuild }).succeeded,
);
if (failed.length > 0) {
  console.error(
    `The API of ${failed.join(", ")} changed. If that is meant: npm run api -- --update`,
  );
  process.exitCode = 1;
}
