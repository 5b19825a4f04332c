// Node spends over a millisecond on each module that it loads, and esbuild starts a new chunk for
// each set of lazy modules that reach a file. Left alone, the start-up path is some twenty files.
import { dirname, relative, resolve, sep } from "node:path";
import type { Plugin } from "esbuild";

const CORE_LAYERS = ["gateway", "runtime", "capabilities", "conductor"];

function layerOf(file: string): string {
  return relative("src", file).split(sep)[0] ?? "";
}

/** Keeps each core layer's eager part in one chunk, by having its lazy modules reach all of it. */
export const wholeLayers: Plugin = {
  name: "whole-layers",
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      const file = resolve(resolveDir, path);
      const isLazy = kind === "dynamic-import" && CORE_LAYERS.includes(layerOf(file));
      return isLazy ? { path: file, namespace: "lazy" } : undefined;
    });
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => {
      const barrel = resolve("src", layerOf(path), "index.js");
      return {
        contents: `import ${JSON.stringify(barrel)}; export * from ${JSON.stringify(path)};`,
        resolveDir: dirname(path),
      };
    });
  },
};
