const CORE = ["gateway", "runtime", "capabilities", "conductor"];

/** What each layer may import, beside `internal` and the types of the core. */
const MAY_IMPORT = {
  internal: [],
  gateway: [],
  runtime: ["gateway"],
  capabilities: ["runtime", "gateway"],
  conductor: ["capabilities", "runtime", "gateway"],
  testing: CORE,
  interop: CORE,
  saas: CORE,
  tracing: CORE,
  view: [],
  server: ["view", "conductor"],
  swarm: CORE,
  smithy: CORE,
  postgres: [...CORE, "view", "swarm"],
  workers: [...CORE, "view", "swarm", "postgres"],
  facades: [...CORE, "interop"],
  tui: ["view", "conductor"],
};

MAY_IMPORT.shell = Object.keys(MAY_IMPORT);

const anyOf = (layers) => `^src/(${layers.join("|")})/`;

const layerRules = Object.entries(MAY_IMPORT).flatMap(([layer, allowed]) => {
  const from = { path: anyOf([layer]) };
  const open = [layer, "internal", ...allowed];
  return [
    {
      name: `${layer}-imports-only-downwards`,
      from,
      to: { path: "^src/", pathNot: anyOf(open), dependencyTypesNot: ["type-only"] },
    },
    {
      name: `${layer}-borrows-only-core-types`,
      from,
      to: { path: "^src/", pathNot: anyOf([...open, ...CORE]) },
    },
  ];
});

const generalRules = [
  {
    name: "every-layer-is-in-the-table",
    from: { path: "^src/[^/]+/", pathNot: anyOf(Object.keys(MAY_IMPORT)) },
    to: {},
  },
  {
    name: "layers-meet-at-barrels",
    from: { path: "^src/([^/]+)", pathNot: anyOf(["view"]) },
    to: { path: "^src/", pathNot: ["^src/$1/", "^src/[^/]+/index\\.ts$"] },
  },
  {
    name: "view-runs-in-a-browser",
    comment:
      "The barrel of `internal` reaches Node, so `view` names the pure modules that it uses.",
    from: { path: anyOf(["view"]) },
    to: {
      pathNot: [anyOf(["view"]), "^src/internal/(clock|messages|text|unknown|usage)\\.ts$"],
      dependencyTypesNot: ["type-only"],
    },
  },
  {
    name: "no-cycles",
    from: {},
    to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  },
];

module.exports = {
  forbidden: [...layerRules, ...generalRules].map((rule) => ({ ...rule, severity: "error" })),
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
