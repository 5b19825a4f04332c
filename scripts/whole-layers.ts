// Node spends over a millisecond on each module that it loads, and esbuild starts a new chunk for
// each set of lazy modules that reach a file. Left alone, the start-up path is some twenty files.
import { dirname, resolve } from "node:path";
import type { Plugin } from "esbuild";

const CORE_LAYER = /^.*[\\/]src[\\/](?:gateway|runtime|capabilities|conductor)(?=[\\/])/;

/** Keeps each core layer's eager part in one chunk, by having its lazy modules reach all of it. */
export const wholeLayers: Plugin = {
  name: "whole-layers",
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      const file = resolve(resolveDir, path);
      const isLazy = kind === "dynamic-import" && CORE_LAYER.test(file);
      return isLazy ? { path: file, namespace: "lazy" } : undefined;
    });
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => {
      const barrel = `${CORE_LAYER.exec(path)?.[0]}/index.js`;
      return {
        contents: `import ${JSON.stringify(barrel)}; export * from ${JSON.stringify(path)};`,
        resolveDir: dirname(path),
      };
    });
  },
};
