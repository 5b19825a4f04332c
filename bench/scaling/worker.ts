import { connectCluster } from "continuo/workers";
import { benchSession } from "./workload.js";

const [connection = "", leaseMs, calls] = process.argv.slice(2);
const cluster = await connectCluster({ connection, leaseMs: Number(leaseMs), maxAttempts: 1000 });
await cluster.work({ session: (_, store) => benchSession(Number(calls), store) });

process.once("SIGTERM", () => process.disconnect());
process.once("disconnect", () => cluster.close({ graceMs: 0 }));
process.send?.("ready");
