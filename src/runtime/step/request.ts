import {
  type AssistantMessage,
  type Conversation,
  GatewayError,
  type GatewayOptions,
  type Model,
  resolveModel,
  type StreamOptions,
  stream,
  type ToolDescriptor,
  type Usage,
} from "../../gateway/index.js";
import { NO_USAGE, replyOf, textOf } from "../../gateway/internal.js";
import type { RunEvent } from "../cadence/contract.js";
import { isCompleteReply, NO_CALLS_ALLOWED, partialOf } from "../cadence/replies.js";
import type { AgentEvent, AgentTool, InvokeModel } from "../contract.js";
import { CallIds } from "./call-ids.js";
import { withCallsFromText } from "./calls-in-text.js";
import type { Step } from "./contract.js";
import { noAnswerError } from "./no-answer.js";
import { toolNamed, withCallsRepaired } from "./repair-calls.js";

export type RequestPorts = {
  readonly invokeModel: InvokeModel;
  readonly options: GatewayOptions & StreamOptions;
  /** The step's model, if the gateway knows it. It names a reply that is cut off early. */
  readonly model: Model | undefined;
  /** Whether the last attempt at this request gave no answer. Absent if none is made again. */
  readonly wasUnanswered?: boolean;
  now(): number;
  /** The ids of the session's calls so far. */
  callIds(): ReadonlySet<string>;
  publish(event: AgentEvent): void;
};

/** What has been streamed so far, in pieces, which cost the collector less than a growing string. */
type Seen = { text: string[]; thinking: string[]; usage?: Usage; abandoned?: true };

/** Made once for each list of tools, because connectors cache their encoding by identity. */
const descriptors = new WeakMap<readonly AgentTool[], readonly ToolDescriptor[]>();

/** What the model is told of tools. */
export function descriptorsOf(tools: readonly AgentTool[]): readonly ToolDescriptor[] {
  let told = descriptors.get(tools);
  if (!told) {
    told = tools.map(({ name, description, parameters, loadedBy }) => ({
      name,
      description,
      parameters,
      ...(loadedBy && { loadedBy }),
    }));
    descriptors.set(tools, told);
  }
  return told;
}

/** What the model is sent for a step. */
export function conversationOf({ system, messages, tools }: Step): Conversation {
  return { ...(system && { system }), messages, tools: descriptorsOf(tools) };
}

/** `anyModel` accepts an id that the gateway does not know. */
export function modelFor(
  options: GatewayOptions & { readonly modelId: string },
  anyModel: boolean,
): Model | undefined {
  try {
    return resolveModel(options.modelId, options);
  } catch (error) {
    if (anyModel) return undefined;
    throw error;
  }
}

/** Streams one reply, and says how it ended. Never rejects, and never outlasts an abort. */
export function requestReply(
  step: Step,
  signal: AbortSignal,
  ports: RequestPorts,
): Promise<RunEvent> {
  return new Promise((resolve) => {
    const seen: Seen = { text: [], thinking: [] };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const end = (event: RunEvent): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
      resolve(event);
    };
    const cut = (reported?: AssistantMessage): void => {
      if (seen.abandoned) return;
      seen.abandoned = true;
      const partial = cutReply(step, seen, reported, ports);
      end({ type: "model_failed", error: signal.reason, partial });
    };
    // A model that honours the signal reports its usage within a turn of the event loop.
    const onAbort = (): void => {
      timer = setTimeout(cut, 0);
    };
    signal.addEventListener("abort", onAbort);
    follow(step, signal, seen, ports).then(
      (message) =>
        signal.aborted ? cut(message) : end({ type: "replied", message, tools: step.tools }),
      (error: unknown) => {
        const partial = partialOf(error);
        return signal.aborted ? cut(partial) : end({ type: "model_failed", error, partial });
      },
    );
  });
}

async function follow(
  step: Step,
  signal: AbortSignal,
  seen: Seen,
  { invokeModel, options, publish, callIds, wasUnanswered }: RequestPorts,
): Promise<AssistantMessage> {
  signal.throwIfAborted();
  const { modelId, thinking, tools, settings } = step;
  const ids = new CallIds(callIds);
  const source = invokeModel(modelId, conversationOf(step), {
    ...options,
    ...settings,
    thinking,
    signal,
  });
  const reply = await replyOf(source, (emission) => {
    if (emission.type === "usage") seen.usage = emission.usage;
    if (signal.aborted) {
      // Throwing closes a generator that ignores its signal.
      if (seen.abandoned && !("forEach" in source)) throw signal.reason;
    } else if (emission.type === "text" || emission.type === "thinking") {
      const { type, delta } = emission;
      seen[type].push(delta);
      publish({ type: type === "text" ? "text_delta" : "thinking_delta", delta });
    } else if (emission.type === "tool_call_delta") {
      const name = toolNamed(emission.name, tools)?.name ?? emission.name;
      publish({ type: emission.type, id: ids.idFor(emission.id), name, delta: emission.delta });
    }
  });
  if (!isCompleteReply(reply as AssistantMessage)) {
    const message = reply.errorMessage ?? `The model's reply ended as "${reply.stopReason}".`;
    throw new GatewayError({ kind: "transport", retryable: false, message, partial: reply });
  }
  const read =
    settings?.toolChoice === "none" ? withCallsRefused(reply) : withCallsFromText(reply, tools);
  const repaired = withCallsRepaired(read, tools);
  const isScripted = invokeModel !== stream && reply.usage.totalTokens === 0;
  const unanswered = noAnswerError(repaired, step, { isScripted, wasUnanswered });
  if (unanswered) throw unanswered;
  return ids.applyTo(repaired);
}

/** Some servers and relays ignore a `toolChoice` of `"none"`. */
function withCallsRefused(reply: AssistantMessage): AssistantMessage {
  const content = reply.content.map((block) =>
    block.type === "toolCall" ? { ...block, malformed: NO_CALLS_ALLOWED } : block,
  );
  return { ...reply, content };
}

/** The reply as far as subscribers saw it, with the model's own account where that agrees. */
function cutReply(
  { modelId }: Step,
  seen: Seen,
  reported: AssistantMessage | undefined,
  { model, now }: RequestPorts,
): AssistantMessage | undefined {
  const [text, thinking, { usage }] = [seen.text.join(""), seen.thinking.join(""), seen];
  if (reported && textOf(reported) === text) return reported;
  if (!reported && !usage && !text && !thinking) return undefined;
  const slash = modelId.indexOf("/");
  return {
    role: "assistant",
    content: [
      ...(thinking ? [{ type: "thinking", thinking: thinking.toWellFormed() } as const] : []),
      ...(text ? [{ type: "text", text: text.toWellFormed() } as const] : []),
    ],
    api: model?.api ?? "unknown",
    provider: model?.provider ?? (slash < 0 ? "unknown" : modelId.slice(0, slash)),
    model: model?.id ?? modelId.slice(slash + 1),
    timestamp: now(),
    usage: reported?.usage ?? { ...(usage ?? NO_USAGE), incomplete: true },
    stopReason: "aborted",
  };
}
