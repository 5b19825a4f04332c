import { type ClusterOptions, type ClusterWorkerOptions, connectCluster } from "continuo/workers";
import { onTestFinished } from "vitest";
import type { PostgresServer } from "../postgres/server.js";
import { newSchema } from "../postgres/support.js";

/** Nodes that share nothing but the database. */
export function clusterOn(server: PostgresServer, options: Partial<ClusterOptions> = {}) {
  const schema = newSchema();
  const errors: unknown[] = [];
  async function node() {
    const onError = (error: unknown) => errors.push(error);
    const cluster = await connectCluster({
      connection: server.url,
      schema,
      onError,
      ...options,
    });
    onTestFinished(() => cluster.close({ graceMs: 0 }));
    return cluster;
  }
  const worker = async (session: ClusterWorkerOptions["session"]) =>
    (await node()).work({ session });
  return { schema, errors, node, worker };
}
