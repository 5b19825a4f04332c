// An app with its own store, condenser and tool. A scripted provider stands in for the model.
import { createConductor, defineTool, type SessionConductor } from "continuo";
import type { CondenseFn, TranscriptRecord, TranscriptStore } from "continuo/conductor";
import { mockProvider } from "continuo/testing";
import { z } from "zod";

const rows = new Map<string, string[]>();
const store: TranscriptStore = {
  async read(sessionId) {
    return rows.get(sessionId)?.map((row): TranscriptRecord => JSON.parse(row));
  },
  async append(sessionId, records, expected) {
    const log = rows.get(sessionId) ?? [];
    if (log.length !== expected) throw Object.assign(new Error("Stale."), { code: "conflict" });
    rows.set(sessionId, [...log, ...records.map((record) => JSON.stringify(record))]);
  },
};

const keepLastTurn: CondenseFn = (messages) =>
  messages.slice(messages.findLastIndex(({ role }) => role === "user"));

const openTicket = defineTool({
  name: "open_ticket",
  description: "Open a ticket in the tracker.",
  parameters: z.object({ title: z.string() }),
  // A tracker that is given this key can drop a repeated request by itself.
  execute: ({ title }, { idempotencyKey }) => ({ title, key: idempotencyKey }),
});

const provider = await mockProvider([
  { toolCalls: [{ name: "open_ticket", arguments: { title: "Login is slow" } }] },
  "I opened a ticket.",
  "You are welcome.",
]);

async function openSession(): Promise<SessionConductor> {
  const options = { ...provider, tools: [openTicket] };
  const session = createConductor(options, { store, condense: keepLastTurn });
  await session.resume("support-42", { create: true });
  return session;
}

const first = await openSession();
await first.submit("Login is slow. Please report it.");
await first.dispose();

const second = await openSession();
console.log(`Resumed with ${second.messages().length} messages.`);
await second.submit("Thanks.");
await second.condense();
console.log(`The model now sees ${second.messages().length}.`);
console.log(`The transcript keeps all ${second.stats().totalMessages}.`);
await second.dispose();
await provider.close();
