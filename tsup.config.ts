import { defineConfig, type Options } from "tsup";
import { entryPoints } from "./scripts/entry-points.js";

/** How the JavaScript is built, for the package and for the tests of the command alike. */
export const javascript: Options = {
  entry: { ...entryPoints, cli: "src/shell/main.ts" },
  format: "esm",
  target: "node20",
  splitting: true,
  removeNodeProtocol: false,
};

export default defineConfig({
  ...javascript,
  clean: true,
  dts: { entry: entryPoints, compilerOptions: { ignoreDeprecations: "6.0" } },
});
