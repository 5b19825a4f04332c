export { connectCluster } from "./connect-cluster.js";
export type {
  Cluster,
  ClusterOptions,
  ClusterSession,
  ClusterWorker,
  ClusterWorkerOptions,
} from "./contract.js";
