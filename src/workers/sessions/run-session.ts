import type { SessionConductor } from "../../conductor/index.js";
import { type Backbone, topic } from "../backbone.js";
import { Bell } from "../bell.js";
import { invalidOption } from "../check-options.js";
import type { ClusterWorkerOptions } from "../contract.js";
import type { OwnerMessage } from "../signals/messages.js";
import { Publisher } from "../signals/publisher.js";
import type { Shutdown } from "../worker.js";
import { Courier } from "./courier.js";
import { onStepBoundary } from "./hand-over.js";
import type { Tenure } from "./tenure.js";

export type SessionFactory = NonNullable<ClusterWorkerOptions["session"]>;

/** Why a tenure ends when its worker shuts down. */
export const HANDED_OVER = Object.freeze({ code: "conflict", message: "The worker shut down." });

type Run = {
  readonly backbone: Backbone;
  readonly sessionId: string;
  readonly tenure: Tenure;
  readonly shutdown: Shutdown;
};

/**
 * Runs a session until it rests, and gives the ids of the letters that are done with. If the tenure
 * ends first, rejects with its reason.
 */
export async function runSession(run: Run, createSession: SessionFactory): Promise<string[]> {
  const { backbone, sessionId, tenure, shutdown } = run;
  const handOver = (): void => tenure.end(HANDED_OVER);
  const session = await createSession(sessionId, tenure.store);
  shutdown.overdue.addEventListener("abort", handOver);
  try {
    await session.resume(sessionId, { create: true });
    if (tenure.length === undefined) {
      throw invalidOption("A worker's session function must pass its store to createConductor.");
    }
    if (shutdown.draining.aborted) throw HANDED_OVER;
    onStepBoundary(session, () => shutdown.draining.aborted && handOver());
    return await serve(run, session, tenure.length);
  } catch (error) {
    // Before the conductor is disposed of, which would store the turn as aborted.
    tenure.end(error);
    throw tenure.ended.reason;
  } finally {
    shutdown.overdue.removeEventListener("abort", handOver);
    await session.dispose().catch((error: unknown) => {
      if (!tenure.ended.aborted) backbone.onError(error);
    });
  }
}

async function serve(run: Run, session: SessionConductor, length: number): Promise<string[]> {
  const { backbone, sessionId, tenure } = run;
  const { relay, onError } = backbone;
  const bell = new Bell();
  const publisher = new Publisher(backbone, sessionId, session, length, tenure.ended);
  session.subscribe((signal) => signal.kind === "state" && !signal.busy && bell.ring(), {
    detail: true,
  });
  tenure.ended.addEventListener("abort", bell.ring);
  const subscription = await tenure.persist(() =>
    relay.subscribe<OwnerMessage>(topic("owner", sessionId), ({ data }) =>
      data.kind === "recap" ? publisher.recap(data.ask) : bell.ring(),
    ),
  );

  let done: string[];
  try {
    publisher.start();
    done = await new Courier(backbone, sessionId, session, tenure).workOff(bell);
    await session.flush();
    await tenure.confirm();
  } catch (error) {
    tenure.end(error);
    await publisher.finish();
    throw error;
  } finally {
    // Before the last batch, so that whoever asked in vain for a recap is sure to get that batch.
    await subscription.unsubscribe().catch(onError);
  }
  // Whoever hears that the session rests finds it free.
  await tenure.release().catch(onError);
  await publisher.finish({ length: tenure.length ?? length, done });
  return done;
}
