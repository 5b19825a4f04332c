export { type PermissionRules, rules } from "./rules.js";
