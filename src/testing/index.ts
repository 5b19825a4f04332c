export type { Reply, ScriptedCall } from "./contract.js";
