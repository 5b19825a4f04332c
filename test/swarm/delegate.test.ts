import { readdirSync } from "node:fs";
import { createConductor, defineTool, toolBox } from "continuo";
import { rules } from "continuo/capabilities";
import {
  type ApprovalRequest,
  type ConductorDeps,
  memoryStore,
  type SessionConductorOptions,
} from "continuo/conductor";
import { delegateTool } from "continuo/swarm";
import { describe, expect, it } from "vitest";
import { tempDir } from "../support/temp-dir.js";
import { barrier, call, crewModel, gate, NEVER, type Scene, textsOf, write } from "./support.js";

type Script = Parameters<typeof crewModel>[0];

const delegate = (task: string, label?: string) => call("delegate", { task, label });
const fanOut = (...tasks: string[]) => ({
  toolCalls: tasks.flatMap((task) => delegate(task, task).toolCalls),
});
const taskOf = ({ prompts }: Scene) => prompts[0] ?? "";

/** Each agent makes the one reply that is listed under its task, and then answers. */
const firstReplies =
  (replies: Record<string, object>, usage = {}): Script =>
  (scene) => ({
    ...((scene.step === 0 && replies[taskOf(scene)]) || { text: `Did ${taskOf(scene)}.` }),
    usage,
  });

function setUp(
  script: Script,
  options: Partial<SessionConductorOptions> = {},
  deps: ConductorDeps = {},
) {
  const [model, workspace, store] = [crewModel(script), tempDir(), memoryStore()];
  const tools = [...toolBox("coding"), delegateTool()];
  const session = createConductor(
    { modelId: "test/fake", sessionId: "root", workspace, tools, ...options },
    { invokeModel: model.invokeModel, store, ...deps },
  );
  const last = (task: string) => model.scenes.findLast((scene) => taskOf(scene) === task);
  return { model, workspace, store, session, last };
}

describe("delegateTool", () => {
  it("gives a sub-agent fresh context in the same workspace, and its parent only the answer", async () => {
    const { session, workspace, last } = setUp(
      firstReplies({ root: delegate("child"), child: write("a.txt", "a") }),
    );
    await session.submit("root");

    expect(last("child")?.prompts).toEqual(["child"]);
    expect(textsOf(session.messages(), "toolResult")).toEqual(["Did child."]);
    expect(readdirSync(workspace)).toEqual(["a.txt"]);
  });

  it("condenses a sub-agent's history at its parent's threshold", async () => {
    const condensed = new Set<unknown>();
    const condense: ConductorDeps["condense"] = (messages) => {
      condensed.add(messages[0]?.content);
      return messages;
    };
    const script = firstReplies(
      { root: delegate("child"), child: call("ls", {}) },
      { input: 20_000 },
    );
    const { session } = setUp(script, { compactAt: 10_000 }, { condense });
    await session.submit("root");

    expect(condensed).toContain("child");
  });

  it.each([
    ["tools", { tools: [...toolBox("read-only"), delegateTool({ tools: ["write", "delegate"] })] }],
    ["policy", { policy: rules({ allow: ["delegate"], fallback: "deny" }) }],
    ["delegate tool", { tools: [...toolBox("coding"), delegateTool({ readOnly: true })] }],
  ])("lets no descendant write when the parent's %s is read-only", async (_, options) => {
    const script = firstReplies({
      root: delegate("child"),
      child: delegate("grandchild"),
      grandchild: write("a.txt", "a"),
    });
    const { session, workspace, last } = setUp(script, options);
    await session.submit("root");

    expect(last("grandchild")?.results).toEqual([expect.stringMatching(/denied|no tool|unknown/i)]);
    expect(readdirSync(workspace)).toEqual([]);
  });

  it("brings a descendant's approval request to the root's approver and signals, labelled", async () => {
    const [asked, signalled] = [[] as ApprovalRequest[], [] as ApprovalRequest[]];
    const script = firstReplies({
      root: delegate("child", "api"),
      child: delegate("grandchild", "docs"),
      grandchild: write("a.txt", "a"),
    });
    const approve = (request: ApprovalRequest) => asked.push(request) && NEVER;
    const { session, workspace } = setUp(
      script,
      { policy: rules({ allow: ["delegate"] }) },
      { approve: approve as never },
    );
    session.subscribe(
      (signal) => {
        if (signal.kind !== "approval") return;
        signalled.push(...session.pendingApprovals());
        void session.resolveApproval(signal.request.id, "allow");
      },
      { detail: true },
    );
    await session.submit("root");

    expect(asked).toMatchObject([
      {
        name: "write",
        callId: "call_1",
        origin: "delegate:api/delegate:docs",
        target: `${workspace}/a.txt`,
      },
    ]);
    expect(signalled).toEqual(asked);
    expect(readdirSync(workspace)).toEqual(["a.txt"]);
  });

  it("puts the requests of concurrent sub-agents to the approver one at a time", async () => {
    const pending: number[] = [];
    const [bothAsk, asking] = [barrier(2), gate()];
    const policy: SessionConductorOptions["policy"] = ({ name }) => {
      if (name !== "ls") return "allow";
      void bothAsk().then(() => setImmediate(asking.open));
      return "ask";
    };
    const { session, last } = setUp(
      firstReplies({ root: fanOut("x", "y"), x: call("ls"), y: call("ls") }),
      { policy, tools: [...toolBox("read-only"), delegateTool({ readOnly: true })] },
      {
        async approve(request) {
          await asking.opened;
          pending.push(session.pendingApprovals().filter(({ id }) => id === request.id).length);
          return { deny: `Not ${request.origin}` };
        },
      },
    );
    await session.submit("root");

    expect(pending).toEqual([1, 1]);
    expect([last("x")?.results[0], last("y")?.results[0]]).toEqual([
      expect.stringContaining("Not delegate:x"),
      expect.stringContaining("Not delegate:y"),
    ]);
  });

  it("parks a parent whose approvals are manual", async () => {
    const { session, workspace } = setUp(
      (scene) =>
        (taskOf(scene) === "root" ? [delegate("child")] : [write("a.txt", "a")])[scene.step],
      { policy: rules({ allow: ["delegate"] }) },
      { approve: "manual" },
    );
    await session.submit("root");

    expect([session.pendingApprovals(), readdirSync(workspace)]).toMatchObject([
      [{ name: "write", origin: "delegate" }],
      [],
    ]);
    await session.resolveApproval(session.pendingApprovals()[0]?.id ?? "", "allow");
    expect(readdirSync(workspace)).toEqual(["a.txt"]);
  });

  it.each(["a tool", "a request", "an approval"])(
    "stops a grandchild that is waiting for %s",
    async (what) => {
      const waiting = gate();
      let stopped = false;
      const wait = (signal: AbortSignal) =>
        new Promise<never>((_, reject) => {
          signal.addEventListener("abort", () => {
            stopped = true;
            reject(signal.reason);
          });
          waiting.open();
        });
      const hang = defineTool({
        name: "hang",
        description: "Hangs.",
        parameters: {},
        execute: (_, { signal }) => wait(signal),
      });
      const { invokeModel } = crewModel(
        firstReplies({
          root: delegate("child"),
          child: delegate("grandchild"),
          grandchild: call("hang"),
        }),
      );
      const { session } = setUp(
        undefined,
        {
          tools: [hang, delegateTool()],
          policy: ({ name }) => (name === "hang" && what === "an approval" ? "ask" : "allow"),
        },
        {
          approve: (_, signal) => wait(signal),
          async *invokeModel(...request) {
            if (what === "a request" && invokeModel.requests.length === 2)
              await wait(request[2].signal as AbortSignal);
            yield* invokeModel(...request);
          },
        },
      );
      const turn = session.submit("root");
      await waiting.opened;
      const requests = invokeModel.requests.length;
      session.abort();

      expect((await turn).fault?.kind).toBe("aborted");
      expect([stopped, invokeModel.requests.length, session.pendingApprovals()]).toEqual([
        true,
        requests,
        [],
      ]);
    },
  );

  it("stores descendants' spend in the root as it happens, and itemises it", async () => {
    const script = firstReplies(
      { root: delegate("child", "a"), child: delegate("grandchild", "b") },
      { input: 10 },
    );
    const seen: number[] = [];
    const { session, store } = setUp((scene) => {
      seen.push(session.snapshot().usage.totalTokens);
      return script?.(scene);
    });

    const { usage } = await session.submit("root");

    expect([seen, usage.totalTokens]).toEqual([[0, 10, 20, 30, 40], 50]);
    expect(session.messages().find(({ role }) => role === "toolResult")).toMatchObject({
      details: {
        origin: "delegate:a",
        usage: { totalTokens: 30 },
        children: [{ origin: "delegate:a/delegate:b", usage: { totalTokens: 10 }, children: [] }],
      },
    });
    expect((await store.read("root"))?.filter(({ kind }) => kind === "spend")).toMatchObject(
      Array(3).fill({ origin: "delegate:a" }),
    );
    const resumed = createConductor(
      { modelId: "test/fake" },
      { store, invokeModel: crewModel().invokeModel },
    );
    await resumed.resume("root");
    expect(resumed.snapshot().usage).toEqual(usage);
  });

  it("checks the root's budget before each descendant's request", async () => {
    const script: Script = (scene) => ({
      ...({ root: delegate("child"), child: delegate("grandchild") }[taskOf(scene)] ?? call("ls")),
      usage: { input: 10 },
    });
    const { session, model } = setUp(script, { limits: { maxSessionTokens: 40 } });

    const { fault, usage } = await session.submit("root");

    expect([fault?.code, usage.totalTokens, model.scenes.length]).toEqual(["budget", 40, 4]);
  });

  it("refuses to nest deeper than the topmost tool allows", async () => {
    const tools = [delegateTool({ maxDepth: 1 }), delegateTool({ name: "other", maxDepth: 9 })];
    const { session, last } = setUp(
      firstReplies({ root: delegate("child"), child: call("other", { task: "grandchild" }) }),
      { tools },
    );
    await session.submit("root");

    expect(last("child")?.results[0]).toContain("nested 1 deep at most");
    expect(last("grandchild")).toBeUndefined();
  });

  it("queues topmost calls past the concurrency limit, and refuses nested ones", async () => {
    const [firstTwo, refused] = [barrier(2), barrier(2)];
    let [alive, most] = [0, 0];
    const { session, last } = setUp(
      async (scene) => {
        const task = taskOf(scene);
        if (task === "root") return scene.step === 0 ? fanOut("x", "y", "z") : undefined;
        if (scene.step === 0) most = Math.max(most, ++alive);
        if (task !== "z") await (scene.step === 0 ? firstTwo() : refused());
        if (task !== "z" && scene.step === 0) return delegate("nested");
        alive--;
        return `Did ${task}.`;
      },
      { tools: [delegateTool({ readOnly: true, maxConcurrent: 2 })] },
    );
    await session.submit("root");

    expect(most).toBe(2);
    expect(last("x")?.results[0]).toContain("At most 2 sub-agents");
    expect(last("root")?.results.toSorted()).toEqual(["Did x.", "Did y.", "Did z."]);
  });

  it("reports a sub-agent's fault to its parent, whose turn goes on", async () => {
    const { session, model, last } = setUp(
      (scene) =>
        taskOf(scene) === "child"
          ? { ...call("ls"), text: "So far so good." }
          : [delegate("child")][scene.step],
      { tools: [...toolBox("read-only"), delegateTool({ maxTurns: 2, modelId: "test/small" })] },
    );

    expect((await session.submit("root")).fault).toBeUndefined();
    expect(last("root")?.results[0]).toMatch(/stopped.*limit of 2 model requests.*So far so good/s);
    expect(model.invokeModel.requests.map(({ modelId }) => modelId)).toEqual([
      "test/fake",
      "test/small",
      "test/small",
      "test/fake",
    ]);
  });

  it("refuses bad options by name", () => {
    expect(() => delegateTool({ maxDepth: 0 })).toThrow(/options.maxDepth/);
  });
});
