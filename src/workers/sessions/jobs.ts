import type { Job } from "bullmq";
import { codeOf } from "../../internal/index.js";
import { type Backbone, type JobWorker, topic } from "../backbone.js";
import type { FeedMessage, OwnerMessage } from "../signals/messages.js";
import type { Shutdown } from "../worker.js";
import { HANDED_OVER, runSession, type SessionFactory } from "./run-session.js";
import { Tenure } from "./tenure.js";

/** Gets the session's inbox read, by the worker that is running it or else by any. */
export async function wake({ sessionJobs, relay }: Backbone, sessionId: string): Promise<void> {
  // A session has one job at a time. One more is kept for a command that its worker just misses.
  const deduplication = { id: sessionId, keepLastIfActive: true };
  await Promise.all([
    sessionJobs.add("session", { sessionId }, { deduplication }),
    relay.publish(topic("owner", sessionId), { kind: "nudge" } satisfies OwnerMessage),
  ]);
}

export async function workOnSessions(
  backbone: Backbone,
  createSession: SessionFactory,
  concurrency: number,
  shutdown: Shutdown,
): Promise<JobWorker> {
  const { sessionJobs, leaseMs } = backbone;
  await sessionJobs.upsertJobScheduler("sweep", { every: 2 * leaseMs }, { name: "sweep" });
  return backbone.consume(sessionJobs, {
    concurrency,
    run: (job) =>
      job.name === "sweep" ? sweep(backbone) : runJob(backbone, job, createSession, shutdown),
    async gaveUp({ name, data: { sessionId } }) {
      if (name === "sweep") return;
      await backbone.inbox.shelve(sessionId);
      await backbone.relay.publish(topic("signals", sessionId), {
        kind: "shelved",
      } satisfies FeedMessage);
    },
  });
}

async function runJob(
  backbone: Backbone,
  job: Job<{ sessionId: string }>,
  createSession: SessionFactory,
  shutdown: Shutdown,
): Promise<void> {
  const { store, inbox, leaseMs, onError } = backbone;
  const { sessionId } = job.data;
  const { due, shelved } = await inbox.owed(sessionId);
  if (due.length === 0 && !shelved) return;
  try {
    const tenure = new Tenure(store, sessionId, await store.acquire(sessionId), leaseMs);
    const done = await runSession({ backbone, sessionId, tenure, shutdown }, createSession).finally(
      () => tenure.release().catch(onError),
    );
    // Last, so that a crash before followers have heard of the end makes another worker tell them.
    await inbox.remove(sessionId, done);
  } catch (error) {
    if (codeOf(error) !== "conflict") throw error;
    // Another writer has the session, or a dead one's lease has yet to run out.
    await backbone.putBack(job, error === HANDED_OVER ? 0 : Math.ceil(leaseMs / 8));
  }
}

/** Gives a job to each session whose node stored a command, and died before it could add one. */
async function sweep(backbone: Backbone): Promise<void> {
  const { inbox, sessionJobs, leaseMs } = backbone;
  for (const sessionId of await inbox.overdue(leaseMs)) {
    if (!(await sessionJobs.getDeduplicationJobId(sessionId))) await wake(backbone, sessionId);
  }
}
