import type { SaasBackend, SaasConnection, SaasTool } from "continuo/saas";

const parameters = {
  type: "object",
  properties: { title: { type: "string" } },
  required: ["title"],
};
const tools: SaasTool[] = [
  { toolkit: "tracker", slug: "TRACKER_CREATE_ISSUE", description: "File an issue.", parameters },
  { toolkit: "tracker", slug: "TRACKER_DELETE_ISSUE", description: "Delete an issue.", parameters },
];

/** An issue tracker in memory, standing where `composioBackend()` would. */
export function trackerBackend(): SaasBackend & { signIn(userId: string): void } {
  const accounts = new Map<string, SaasConnection>();
  const setStatus = (userId: string, status: SaasConnection["status"]): void =>
    void accounts.set(userId, { id: userId, toolkit: "tracker", status });

  return {
    signIn: (userId) => setStatus(userId, "active"),
    listToolkits: async () => ({
      items: [{ slug: "tracker", name: "Tracker", description: "Issues." }],
    }),
    listTools: async () => ({ items: tools }),
    execute: async ({ args, userId }) => ({ data: { title: args.title, author: userId } }),
    async listConnections({ userId }) {
      const account = accounts.get(userId);
      return { items: account ? [account] : [] };
    },
    async startConnection({ userId, toolkit }) {
      setStatus(userId, "pending");
      return { connectionId: userId, toolkit, url: "https://tracker.example/connect" };
    },
    checkConnection: async ({ userId, connectionId }) =>
      connectionId === userId ? accounts.get(userId) : undefined,
  };
}
