import type { Verdict } from "../../capabilities/index.js";
import type { ToolCall } from "../../gateway/index.js";
import { messageOf, untilAborted } from "../../internal/index.js";
import type { AgentTool } from "../../runtime/index.js";
import type { ApprovalRequest, Decision } from "../contract/inputs.js";
import type { Approver } from "../contract/options.js";
import type { Session } from "../session/session.js";
import { isDecision, isOneOf } from "../transcript/shapes.js";
import { denialText } from "./open-calls.js";
import type { Turn } from "./turn.js";

/** `refusal` is what the model is told. */
export type Ruling = "run" | "park" | { readonly refusal: string };

const VERDICTS: readonly Verdict[] = ["allow", "deny", "ask"];

/** Puts a call to the policy and, where that says to ask, to a person. Whatever fails, refuses. */
export async function authorize(session: Session, turn: Turn, call: ToolCall): Promise<Ruling> {
  const { decision } = session.scribe.log.calls.get(call.id) ?? {};
  if (decision && decision !== "allow") return rulingOn(decision);
  try {
    return await consultPolicy(session, turn, call);
  } catch (error) {
    if (!turn.signal.aborted) session.config.onError(error);
    return {
      refusal: `This call did not run, as its permission check failed: ${messageOf(error)}`,
    };
  }
}

async function consultPolicy(session: Session, turn: Turn, call: ToolCall): Promise<Ruling> {
  const { options, deps, workspace } = session.config;
  if (!options.policy) return "run";
  // Policies and people take their time, and the reply must not wait unstored meanwhile.
  await session.scribe.store();
  if (turn.fault) return "park";

  const tool = session.toolkit.registry.get(call.name) ?? foreignTool(call.name);
  const target = await untilAborted(tool.target?.(call.arguments, workspace), turn.signal);
  const verdict = await untilAborted(
    options.policy(call, tool, { workspace, target }),
    turn.signal,
  );
  if (!isOneOf(verdict, VERDICTS))
    throw new TypeError(`A policy must return ${VERDICTS.join(", ")}.`);
  if (verdict === "allow") return "run";
  if (verdict === "deny")
    return { refusal: "The session's policy denied this call, so it did not run." };

  // An approval holds for what was shown. If the path now leads elsewhere, ask again.
  const earlier = session.scribe.log.calls.get(call.id);
  if (earlier?.decision === "allow" && earlier.request?.target === target) return "run";
  if (!deps.approve)
    return { refusal: "This call was denied: it needs approval, and there is nobody to ask." };

  const request: ApprovalRequest = {
    id: session.scribe.mintId(),
    callId: call.id,
    name: call.name,
    args: call.arguments,
    ...(target !== undefined && { target }),
  };
  if (deps.approve !== "manual") return rulingOn(await ask(session, turn, request, deps.approve));
  session.scribe.record({ kind: "approval", request });
  return "park";
}

/** Asks one question at a time, however many sub-agents have one. `withdrawn` ends the wait too. */
export function ask(
  session: Session,
  turn: Turn,
  request: ApprovalRequest,
  approve: Approver,
  withdrawn?: AbortSignal,
): Promise<Decision> {
  const signal = withdrawn ? AbortSignal.any([turn.signal, withdrawn]) : turn.signal;
  const decision = turn.asked.then(() => askNow(session, turn, request, approve, signal));
  turn.asked = decision.catch(() => undefined);
  return decision;
}

/** Waits for the approver, for `resolveApproval` or for an abort, whichever comes first. */
async function askNow(
  { announcer }: Session,
  turn: Turn,
  request: ApprovalRequest,
  approve: Approver,
  signal: AbortSignal,
): Promise<Decision> {
  signal.throwIfAborted();
  const asked = new AbortController();
  const resolved = new Promise<Decision>((resolve) => {
    turn.decide = resolve;
  });
  announcer.asking = request;
  announcer.publish();
  try {
    const answers = Promise.race([resolved, approve(request, asked.signal)]);
    const decision = await untilAborted(answers, signal);
    if (isDecision(decision)) return decision;
    throw new TypeError('An approver must return "allow", "deny" or { deny: reason }.');
  } finally {
    asked.abort();
    turn.decide = undefined;
    announcer.asking = undefined;
    announcer.publish();
  }
}

function rulingOn(decision: Decision): Ruling {
  return decision === "allow" ? "run" : { refusal: denialText(decision) };
}

/** Stands for a tool that an injected agent brought along. Nothing says that it is read-only. */
function foreignTool(name: string): AgentTool {
  const execute = (): Promise<never> =>
    Promise.reject(new Error(`Only the agent can run ${name}.`));
  return { name, description: "", parameters: { type: "object" }, execute };
}
