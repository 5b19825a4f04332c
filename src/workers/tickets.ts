import { checkSessionId } from "../conductor/index.js";
import type { CrewSignal, TicketJob } from "../swarm/index.js";
import { type Backbone, type JobWorker, topic } from "./backbone.js";
import { Bell } from "./bell.js";
import type { ClusterWorkerOptions } from "./contract.js";
import { Pump } from "./pump.js";
import type { Shutdown } from "./worker.js";

type CrewFactory = NonNullable<ClusterWorkerOptions["crew"]>;
type TicketMessage = "abort" | "ended";

const FIRST_POLL_MS = 10;
const LAST_POLL_MS = 1000;
/** A failure is kept for the scheduler to read, which may itself be restarting. */
const KEEP_FAILURE = { age: 24 * 60 * 60 };

function jobIdOf({ crewId, ticketId, attempt }: TicketJob): string {
  return `${crewId}.ticket.${ticketId}.${attempt}`;
}

/** Adds the ticket's job, unless it is there already, and waits until it has ended. */
export async function dispatchTicket(
  backbone: Backbone,
  ticket: TicketJob,
  signal: AbortSignal,
  closed: AbortSignal,
): Promise<void> {
  const { relay, ticketJobs, onError } = backbone;
  const jobId = jobIdOf(ticket);
  const bell = new Bell();
  const subscription = await relay.subscribe<TicketMessage>(topic("ticket", jobId), ({ data }) => {
    if (data === "ended") bell.ring();
  });
  const stop = AbortSignal.any([signal, closed]);
  stop.addEventListener("abort", bell.ring);
  try {
    await ticketJobs.add("ticket", ticket, { jobId, removeOnFail: KEEP_FAILURE });
    for (let pause = LAST_POLL_MS; ; ) {
      const rang = await bell.wait(pause);
      pause = rang ? FIRST_POLL_MS : Math.min(pause * 2, LAST_POLL_MS);
      closed.throwIfAborted();
      const state = await checkOn(backbone, jobId, signal.aborted).catch(onError);
      if (state === "gone" || (signal.aborted && !state)) return;
      if (state !== "failed") continue;
      const reason = (await ticketJobs.getJob(jobId))?.failedReason;
      await ticketJobs.remove(jobId);
      throw new Error(`No worker could run ticket "${ticket.ticketId}": ${reason}`);
    }
  } finally {
    stop.removeEventListener("abort", bell.ring);
    await subscription.unsubscribe().catch(onError);
  }
}

/** An abort is repeated at every check, since the worker may not have been listening yet. */
async function checkOn(
  { relay, ticketJobs }: Backbone,
  jobId: string,
  abort: boolean,
): Promise<"gone" | "failed" | "pending"> {
  if (abort) {
    await relay.publish(topic("ticket", jobId), "abort" satisfies TicketMessage);
    // BullMQ removes a job only if no worker holds it.
    await ticketJobs.remove(jobId);
  }
  const state = await ticketJobs.getJobState(jobId);
  if (state === "failed") return state;
  return state === "unknown" || state === "completed" ? "gone" : "pending";
}

export function workOnTickets(
  backbone: Backbone,
  createCrew: CrewFactory,
  concurrency: number,
  { overdue }: Shutdown,
): Promise<JobWorker> {
  return backbone.consume(backbone.ticketJobs, {
    concurrency,
    run: ({ data }) => runTicket(backbone, createCrew, data, overdue),
  });
}

async function runTicket(
  { relay, store, onError }: Backbone,
  createCrew: CrewFactory,
  ticket: TicketJob,
  overdue: AbortSignal,
): Promise<void> {
  const own = topic("ticket", jobIdOf(ticket));
  const stopped = new AbortController();
  const stop = (): void => stopped.abort();
  const unsent: CrewSignal[] = [];
  const pump = new Pump(async () => {
    await relay.publish(topic("crew", ticket.crewId), unsent.splice(0)).catch(onError);
  });
  const subscription = await relay.subscribe<TicketMessage>(own, ({ data }) => {
    if (data === "abort") stop();
  });
  overdue.addEventListener("abort", stop);
  if (overdue.aborted) stop();
  try {
    const crew = await createCrew(ticket.crewId, store);
    try {
      // The crew announces the log that it reads, and followers want only what is new.
      await crew.refresh();
      crew.subscribe((signal) => {
        unsent.push(signal);
        pump.request();
      });
      await crew.runTicket(ticket.ticketId, { signal: stopped.signal });
    } finally {
      await crew.dispose();
    }
  } finally {
    overdue.removeEventListener("abort", stop);
    await pump.finish();
    await subscription.unsubscribe().catch(onError);
    await relay.publish(own, "ended" satisfies TicketMessage).catch(onError);
  }
}

export async function followCrew(
  { relay, onError }: Backbone,
  crewId: string,
  handler: (signal: CrewSignal) => void,
): Promise<() => Promise<void>> {
  checkSessionId(crewId);
  const subscription = await relay.subscribe<CrewSignal[]>(topic("crew", crewId), ({ data }) => {
    for (const signal of data) (async () => handler(signal))().catch(onError);
  });
  return () => subscription.unsubscribe();
}
