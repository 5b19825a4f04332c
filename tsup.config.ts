import { defineConfig } from "tsup";
import { entryPoints } from "./scripts/entry-points.js";

export default defineConfig({
  entry: entryPoints,
  format: "esm",
  target: "node20",
  splitting: true,
  clean: true,
  removeNodeProtocol: false,
  dts: { compilerOptions: { ignoreDeprecations: "6.0" } },
});
