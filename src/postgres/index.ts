export type { PostgresOptions, PostgresPool } from "./contract.js";
export { postgresStore } from "./postgres-store.js";
