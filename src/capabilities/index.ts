export type { Policy, PolicyContext, Shell, ShellOptions, Verdict } from "./contract.js";
