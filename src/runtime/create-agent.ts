import {
  type AgentMessage,
  type ImageBlock,
  type Model,
  type StreamOptions,
  stream,
  type ThinkingLevel,
  type ToolCall,
} from "../gateway/index.js";
import { idSource, sleep, userMessage } from "../internal/index.js";
import type { Agent, AgentConfig, AgentDeps } from "./agent-contract.js";
import { AgentError } from "./agent-error.js";
import { idleSnapshot } from "./cadence/cadence.js";
import type { RunEvent, RunSnapshot } from "./cadence/contract.js";
import type { AgentHooks, AgentStateLike, AgentTool, ToolContext } from "./contract.js";
import { Driver, type DriverPorts } from "./driver/driver.js";
import type { ModelRequest } from "./driver/model-request.js";
import {
  checkCount,
  conversationOf,
  gatewayOptionsOf,
  initialSettings,
  type Settings,
  toolSettings,
} from "./settings.js";
import { Subscribers } from "./subscribers.js";

function throwIfFaulted({ fault }: RunSnapshot): void {
  if (!fault) return;
  if (fault.code === "model" || fault.code === "host") throw fault.cause;
  throw new AgentError(fault.code, fault.message, fault.partial);
}

/** Tells apart replies that reuse call ids, by facts that a stored history keeps. */
function replyKey(messages: readonly AgentMessage[]): string {
  const index = messages.findLastIndex(({ role }) => role === "assistant");
  return `${index}:${messages[index]?.timestamp}`;
}

/**
 * Creates the agent loop on its own, with no conductor. It is synchronous and does no I/O.
 *
 * @example
 * ```ts
 * const agent = createAgent({ modelId: "anthropic/claude-sonnet-5", tools: toolBox("read-only") });
 * agent.subscribe((event) => {
 *   if (event.type === "text_delta") process.stdout.write(event.delta);
 * });
 * const { fault } = await agent.submit("What does this project do?");
 * ```
 */
export function createAgent(config: AgentConfig, deps: AgentDeps = {}): Agent {
  const { invokeModel = stream, now = Date.now, onError } = deps;
  const { maxTurns, maxConcurrentTools, workspace = process.cwd() } = config;
  checkCount("maxTurns", maxTurns);
  checkCount("maxConcurrentTools", maxConcurrentTools);
  const sessionId = config.sessionId ?? (deps.newId ?? idSource())();
  const cacheKey = config.cacheKey ?? config.sessionId;
  const options: StreamOptions = { ...gatewayOptionsOf(config), cacheKey, now };

  let settings = initialSettings(config, deps.invokeModel !== undefined);
  /** The tools that the reply being answered was offered. */
  let offered = settings.tools;
  let hooks: AgentHooks | undefined;
  let running: Promise<unknown> | undefined;
  const cleanups = new Set<Parameters<ToolContext["onDispose"]>[0]>();
  const subscribers = new Subscribers(report);

  function report(error: unknown): void {
    try {
      onError?.(error);
    } catch {
      // The handler of last resort has failed, and a library prints nothing.
    }
  }

  function change(patch: Partial<Settings>): void {
    settings = { ...settings, ...patch };
  }

  function request(): ModelRequest {
    const { modelId, model, thinking, tools } = settings;
    const conversation = conversationOf(settings, driver.snapshot.messages);
    offered = tools;
    return {
      tools,
      send: (signal) => invokeModel(modelId, conversation, { ...options, thinking, signal }),
      origin: () => ({
        api: model?.api ?? "unknown",
        provider: model?.provider ?? modelId.slice(0, Math.max(0, modelId.indexOf("/"))),
        model: model?.id ?? modelId.slice(modelId.indexOf("/") + 1),
        timestamp: now(),
      }),
    };
  }

  function execute(
    call: ToolCall,
    signal: AbortSignal,
    progress: ToolContext["progress"],
  ): Promise<unknown> {
    const tool = offered.find(({ name }) => name === call.name) as AgentTool;
    // A copy, so that a tool that edits its arguments leaves the history as it was.
    return tool.execute(structuredClone(call.arguments), {
      callId: call.id,
      sessionId,
      workspace,
      signal,
      idempotencyKey: `${sessionId}:${replyKey(driver.snapshot.messages)}:${call.id}`,
      progress,
      onDispose: (cleanup) => void cleanups.add(cleanup),
    });
  }

  const ports: DriverPorts = {
    now,
    sleep: deps.sleep ?? sleep,
    publish: subscribers.publish,
    report,
    request,
    execute,
    beforeModel: async () => (hooks ? await hooks.beforeModel() : "proceed"),
    beforeTool: async (call) => (hooks ? await hooks.beforeTool(call) : "proceed"),
  };
  const start = idleSnapshot([...(config.messages ?? [])], { maxTurns, maxConcurrentTools });
  const driver = new Driver(start, ports);

  async function run(event: RunEvent): Promise<RunSnapshot> {
    if (!driver.isRunning) offered = settings.tools;
    const ended = driver.start(event);
    running = ended;
    return await ended;
  }

  function submit(input: string, images?: readonly ImageBlock[]): Promise<RunSnapshot> {
    return run({ type: "prompt", message: userMessage(input, images, now()) });
  }

  async function dispose(): Promise<void> {
    driver.abort();
    await running;
    const due = [...cleanups].reverse();
    cleanups.clear();
    for (const cleanup of due) await Promise.resolve().then(cleanup).catch(report);
  }

  return {
    sessionId,
    get state(): AgentStateLike {
      const { messages } = driver.snapshot;
      return { messages, model: settings.model, isStreaming: driver.isRunning };
    },
    snapshot: () => driver.snapshot,
    subscribe: (handler) => subscribers.add(handler),
    submit,
    prompt: (input, images) => submit(input, images).then(throwIfFaulted),
    continue: () => run({ type: "continue", tools: settings.tools }).then(throwIfFaulted),
    abort: () => driver.abort(),
    replaceMessages: (messages) => driver.feed({ type: "replace", messages: [...messages] }),
    setModel: (model: Model) => change({ model, modelId: `${model.provider}/${model.id}` }),
    setSystemPrompt: (system) => change({ system }),
    setTools: (tools) => change(toolSettings(tools)),
    setThinkingLevel: (thinking: ThinkingLevel) => change({ thinking }),
    setHooks: (next) => {
      hooks = next;
    },
    dispose,
  };
}
