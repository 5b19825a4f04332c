export { connectCluster } from "./connect-cluster.js";
export type {
  Cluster,
  ClusterOptions,
  ClusterSession,
  ClusterWorker,
  DrainOptions,
  WorkerOptions,
} from "./contract.js";
