import { z } from "zod";
import type { SessionAction } from "./contract.js";
import { checked } from "./http/body.js";
import { eventStream, type StreamSetting } from "./http/event-stream.js";
import { agUiRun } from "./protocols/ag-ui.js";
import { chatRun, resumeChat } from "./protocols/ai-sdk.js";
import { decision, id, input } from "./schemas.js";
import type { Commands } from "./sessions/commands.js";

/** What a route has to work with, once its session is open. */
export type Visit = StreamSetting & {
  readonly commands: Commands;
  readonly lastEventId?: string | null;
};

/** Checks a body, before any session is opened for it, and gives what to do with the session. */
export type Route = (body: unknown) => (visit: Visit) => Response | Promise<Response>;

function command<T>(
  schema: z.ZodType<T>,
  run: (commands: Commands, body: T) => Promise<void>,
): Route {
  return (body) => {
    const fields = checked(schema, body);
    return async ({ commands }) => {
      await run(commands, fields);
      return new Response(null, { status: 204 });
    };
  };
}

function signals(visit: Visit): Response {
  const frames = visit.feed.framesAfter(visit.lastEventId);
  return eventStream(() => frames.next().value, visit);
}

const stop = z.strictObject({ keepQueue: z.boolean().optional() });
const answer = z.strictObject({ id, decision });
const branching = z.strictObject({ entryId: id.nullable(), restoreFiles: z.boolean().optional() });

export const ROUTES: Readonly<Record<SessionAction, Readonly<Record<string, Route>>>> = {
  signals: { GET: () => signals },
  state: {
    GET:
      () =>
      ({ feed }) =>
        Response.json(feed.snapshot()),
  },
  submit: { POST: command(input, (commands, body) => commands.submit(body)) },
  steer: { POST: command(input, (commands, body) => commands.steer(body)) },
  abort: { POST: command(stop, (commands, body) => commands.abort(body)) },
  approve: { POST: command(answer, (commands, body) => commands.approve(body)) },
  continue: { POST: command(z.strictObject({}), (commands) => commands.continueTurn()) },
  fork: { POST: command(branching, (commands, body) => commands.fork(body)) },
  chat: { POST: chatRun, GET: () => resumeChat },
  "ag-ui": { POST: agUiRun },
};
