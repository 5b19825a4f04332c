import type { ClusterOptions } from "continuo/workers";

const connection = process.env.DATABASE_URL;
if (!connection) throw new Error("Set DATABASE_URL to a PostgreSQL database to try this on.");

export const clusterOptions: ClusterOptions = {
  connection,
  schema: "continuo_example",
  leaseMs: 2000,
};
