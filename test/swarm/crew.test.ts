import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineTool } from "continuo";
import { type ApprovalRequest, memoryStore, type TranscriptStore } from "continuo/conductor";
import {
  type CrewDeps,
  type CrewOptions,
  type CrewSignal,
  createCrew,
  delegateTool,
  type TicketJob,
} from "continuo/swarm";
import { mockProvider } from "continuo/testing";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { tempDir } from "../support/temp-dir.js";
import {
  barrier,
  call,
  crewModel,
  gate,
  NEVER,
  roster,
  signalled,
  statuses,
  tickets,
} from "./support.js";

function setUp(
  script?: Parameters<typeof crewModel>[0],
  options: Partial<CrewOptions> = {},
  deps: CrewDeps = {},
) {
  const model = crewModel(script);
  const store = options.sessionsDir ? undefined : memoryStore();
  const open = (more: Partial<CrewOptions> = {}, ports: CrewDeps = {}) =>
    createCrew(
      { crewId: "c", members: roster("ada", "bo", "cy"), ...options, ...more },
      { invokeModel: model.invokeModel, store, ...deps, ...ports },
    );
  return { model, open, crew: open() };
}

const countIn = (texts: readonly string[] | undefined, part: string) =>
  (texts ?? []).join("\n").split(part).length - 1;

describe("a crew", () => {
  it("has the lead plan, runs tickets in dependency order, and hands results on", async () => {
    const plan = [
      ...tickets("a", "b"),
      { id: "c", title: "Join", dependsOn: ["a", "b"], assignee: "cy" },
    ];
    const together = barrier(2);
    const { crew, model } = setUp(async ({ member, ticket, step, prompts }) => {
      if (member === "ada" && step === 0) return call("create_tickets", { tickets: plan });
      if (member === "ada") return countIn(prompts, "is done") === 3 ? "All built." : "Waiting.";
      if (step === 0 && ticket !== "c") await together();
      return step === 0 ? call("finish_ticket", { summary: `Made ${ticket}` }) : "Bye.";
    });
    const signals: CrewSignal[] = [];
    crew.subscribe((signal) => signals.push(signal));

    const report = await crew.run("Build it");

    expect(report).toMatchObject({
      outcome: "done",
      goal: "Build it",
      summary: "All built.",
      blockers: [],
    });
    expect(report.tickets.map(({ owner }) => owner)).toEqual(["bo", "cy", "cy"]);
    expect(model.of("c")[0]?.prompts[0]).toMatch(/goal: Build it.*- a: Made a.*- b: Made b/s);
    expect(signals).toContainEqual({
      kind: "member",
      member: "bo",
      ticketId: "a",
      sessionId: "c.ticket.a",
      signal: { kind: "text", delta: "Bye." },
    });
    expect(
      signals.flatMap((signal) => (signal.kind === "activity" ? signal.activity : [])),
    ).toEqual(crew.activity());
  });

  it("does nothing again for the goal that it has met, and takes up a new one", async () => {
    const { crew, open, model } = setUp();
    await crew.run("One");
    await open().run("One");
    expect(model.scenes).toHaveLength(1);

    await open().run("Two");
    expect(model.desk("ada")?.prompts).toEqual([
      expect.stringContaining("One"),
      expect.stringContaining("Two"),
    ]);
  });

  it("finishes any acyclic board, never early and never with one member on two tickets", async () => {
    const graphs = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 3 }), {
      minLength: 1,
      maxLength: 8,
    });
    const property = fc.asyncProperty(
      graphs,
      fc.integer({ min: 1, max: 3 }),
      async (graph, maxConcurrent) => {
        const { crew } = setUp(undefined, { limits: { maxConcurrent } });
        const plan = graph.map((edges, at) => ({
          id: `t${at}`,
          title: "Work",
          dependsOn: edges.filter((to) => to < at).map((to) => `t${to}`),
        }));
        await crew.addTickets(plan.toReversed());
        expect((await crew.run()).outcome).toBe("done");

        const [done, running] = [new Set<string>(), new Map<string, string>()];
        for (const event of crew.activity()) {
          if (event.kind === "done") running.delete(event.ticketId) && done.add(event.ticketId);
          if (event.kind !== "started") continue;
          expect([...done]).toEqual(
            expect.arrayContaining(plan.find(({ id }) => id === event.ticketId)?.dependsOn ?? []),
          );
          expect([...running.values()]).not.toContain(event.member);
          expect(running.set(event.ticketId, event.member).size).toBeLessThanOrEqual(maxConcurrent);
        }
        expect(done.size).toBe(plan.length);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it("works through a real connector", async () => {
    await using mock = await mockProvider(() => "Done.");
    const members = [{ name: "solo", role: "all", modelId: mock.modelId }];
    await using crew = createCrew({ members, providers: mock.providers });
    await crew.addTickets(tickets("a"));

    const report = await crew.run();

    expect(report).toMatchObject({
      outcome: "done",
      tickets: [{ owner: "solo", result: "Done." }],
    });
    expect(report.usage.totalTokens).toBeGreaterThan(0);
  });

  it("applies each member's policy to its own tools only, and says who is asking", async () => {
    const asked: ApprovalRequest[] = [];
    const deploy = defineTool({
      name: "deploy",
      description: "Deploys.",
      parameters: {},
      execute: () => "Deployed.",
    });
    const members = roster("ada", "bo").map((member) => ({
      ...member,
      tools: [deploy],
      policy: () => "ask" as const,
    }));
    const approve = (request: ApprovalRequest) => (asked.push(request) ? "allow" : "deny");
    const { crew, model } = setUp(
      ({ ticket, step }) => (ticket ? [call("list_tickets"), call("deploy")][step] : undefined),
      { members },
      { approve },
    );
    await crew.addTickets(tickets("a"));
    await crew.run();

    expect(asked).toMatchObject([{ name: "deploy", origin: "bo" }]);
    expect(model.of("a").at(-1)?.results).toEqual(["a [running, bo] Do a", "Deployed."]);
  });

  it("gives a late detail subscriber the reply so far, and outlives one that throws", async () => {
    const errors: unknown[] = [];
    const hold = gate();
    const { crew } = setUp(
      () => ({ text: "Half", until: hold.opened }),
      {},
      { onError: (error) => errors.push(error) },
    );
    const streaming = signalled(
      crew,
      (each) => each.kind === "member" && each.signal.kind === "text",
    );
    const run = crew.run("Go");
    await streaming;
    const late: unknown[] = [];
    crew.subscribe((signal) => late.push(signal), { detail: true });
    crew.subscribe(() => Promise.reject(new Error("Broken view")));
    hold.open();

    expect((await run).outcome).toBe("done");
    expect(late[0]).toMatchObject({
      member: "ada",
      signal: { kind: "reset", partial: { text: "Half" } },
    });
    expect(errors).toContainEqual(new Error("Broken view"));
  });

  it.each([
    [{ members: [] }, /options.members: Too small/],
    [{ members: roster("ada", "ada") }, /names must differ/],
    [{ members: roster("Ada L") }, /members.0.name: use 1 to 40 lower-case/],
    [{ members: roster("user") }, /reserved/],
    [{ crewId: "../up" }, /crewId/],
    [{ sessionDir: "x" }, /sessionDir/],
    [{ worktrees: { brnach: "x" } }, /brnach/],
    [{ limits: { maxCost: 1 } }, /Member "ada".*has no price/],
    [{ members: [{ name: "bo", role: "dev" }] }, /Member "bo".*modelId/],
  ])("refuses the options %#", (options, message) => {
    expect(() => setUp(undefined, options as Partial<CrewOptions>)).toThrow(message);
  });

  it("refuses a run with nothing to do, a second run, and use after dispose", async () => {
    const { crew, open } = setUp(() => ({ until: NEVER }));
    await expect(crew.run()).rejects.toThrow(/nothing to do/);
    const prompted = signalled(crew, ({ kind }) => kind === "member");
    const run = crew.run("Go");
    await prompted;

    await expect(crew.run()).rejects.toMatchObject({ code: "conflict" });
    await expect(open().run()).rejects.toMatchObject({ code: "conflict" });
    await crew.dispose();
    expect((await run).outcome).toBe("aborted");
    await expect(crew.sendMail("ada", "Hi")).rejects.toMatchObject({ code: "disposed" });
  });
});

describe("the board", () => {
  it.each([
    [
      [{ id: "a", title: "A", dependsOn: ["ghost"] }],
      /"a" depends on "ghost", which does not exist/,
    ],
    [[{ id: "a", title: "A", dependsOn: ["a"] }], /a -> a/],
    [
      ["ab", "bc", "cd", "db"].map(([id = "", next = ""]) => ({
        id,
        title: "T",
        dependsOn: [next],
      })),
      /: b -> c -> d -> b/,
    ],
    [tickets("a", "a"), /"a" already/],
    [[{ id: "a", title: "A", assignee: "qa" }], /no member or role of: ada \(planner\)/],
    [[{ id: "../a", title: "A" }], /tickets.1.id/],
    [tickets(...Array.from({ length: 500 }, (_, at) => `t${at}`)), /500 tickets at most/],
  ])("refuses the whole of batch %#", async (batch, message) => {
    const { crew } = setUp();
    await expect(crew.addTickets([...tickets("fine"), ...batch])).rejects.toThrow(message);
    expect((await crew.refresh()).tickets).toEqual([]);
  });

  it.each(["memory", "file"])("lets exactly one of two claims win on a %s store", async (kind) => {
    const { crew, open } = setUp(undefined, kind === "file" ? { sessionsDir: tempDir() } : {});
    const rival = open();
    await crew.addTickets(tickets("a"));
    await rival.refresh();

    const won = await Promise.all([crew.claimTicket("a", "bo"), rival.claimTicket("a", "cy")]);

    expect(won.toSorted()).toEqual([false, true]);
    expect((await crew.run()).tickets).toMatchObject([
      { owner: won[0] ? "bo" : "cy", attempts: 1 },
    ]);
  });

  it("tells the member that loses a claim who has the ticket", async () => {
    const together = barrier(2);
    const { crew, model } = setUp(async ({ ticket, step }) => {
      if (step > 0 || !ticket || ticket === "c") return undefined;
      await together();
      return call("claim_ticket", { id: "c" });
    });
    await crew.addTickets([...tickets("a", "b"), { id: "c", title: "C", dependsOn: ["a", "b"] }]);

    const owner = (await crew.run()).tickets[2]?.owner;

    const results = ["a", "b"].flatMap((id) => model.of(id).at(-1)?.results ?? []).sort();
    expect(results).toEqual([expect.stringContaining(`and ${owner} has it`), "Ticket c is yours."]);
  });

  it("gives a ticket up after its attempts, reports what it blocks, and lets it be reopened", async () => {
    let able = false;
    const { crew, model } = setUp(
      ({ ticket, step }) =>
        ticket === "a" && !able && step % 2 === 0
          ? call("finish_ticket", { outcome: "failed", summary: "No disk" })
          : "",
      { limits: { maxAttempts: 2 } },
    );
    await crew.addTickets([...tickets("a"), { id: "b", title: "B", dependsOn: ["a"] }]);

    const report = await crew.run();

    expect(report.outcome).toBe("blocked");
    expect(report.blockers).toEqual([
      { ticketId: "a", reason: "It failed 2 time(s). The last: No disk" },
      { ticketId: "b", reason: "It waits for a (failed)." },
    ]);
    expect(report.tickets[0]?.setbacks.map(({ member }) => member)).toEqual(["bo", "cy"]);
    expect(model.desk("ada")?.prompts.join()).toMatch(/was released.*has failed/s);

    able = true;
    await crew.reopenTicket("a");
    expect(statuses(await crew.run())).toEqual({ a: "done", b: "done" });
  });

  it("lets the lead replace a failed ticket", async () => {
    const replace = [
      call("cancel_ticket", { id: "a" }),
      call("create_tickets", { tickets: tickets("b") }),
    ];
    const { crew } = setUp(
      ({ member, ticket, step }) =>
        member === "ada"
          ? replace[step]
          : ticket === "a"
            ? { error: { message: "Refused" } }
            : "Did it.",
      { limits: { maxAttempts: 1 } },
    );
    await crew.addTickets(tickets("a"));

    const report = await crew.run();

    expect([report.outcome, statuses(report)]).toEqual(["done", { a: "cancelled", b: "done" }]);
  });

  it("carries a faulted ticket on with another member's model, repeating no call", async () => {
    let charges = 0;
    const charge = defineTool({
      name: "charge",
      description: "Charges.",
      parameters: {},
      execute: () => ++charges,
    });
    const members = roster("ada", "bo", "cy").map((member) => ({
      ...member,
      modelId: `test/${member.name}`,
      tools: [charge],
    }));
    const { crew, model } = setUp(
      ({ member, ticket, step }) => {
        if (ticket && step === 0) return call("charge");
        return member === "bo" ? { error: { message: "Bad key", status: 401 } } : "Charged.";
      },
      { members },
    );
    await crew.addTickets(tickets("a"));

    expect((await crew.run()).tickets).toMatchObject([
      { status: "done", owner: "cy", failures: 1, result: "Charged." },
    ]);
    expect(charges).toBe(1);
    expect(
      model.invokeModel.requests.map(({ modelId }) => modelId).filter((id) => id !== "test/ada"),
    ).toEqual(["test/bo", "test/bo", "test/cy"]);
  });
});

describe("mail", () => {
  const moments = ["text", "turn_end", "idle"].flatMap((kind) =>
    [0, 2, 5, 9, 14, 30].map((ticks) => [kind, ticks] as const),
  );

  it.each(moments)(
    "is read once when it comes at a member's last %s and %i ticks",
    async (kind, ticks) => {
      const { crew, model } = setUp();
      await crew.addTickets(tickets("a"));
      const sent = signalled(
        crew,
        (each) => each.kind === "member" && each.ticketId === "a" && each.signal.kind === kind,
      ).then(async () => {
        for (let tick = 0; tick < ticks; tick++) await undefined;
        await crew.sendMail("bo", "Psst");
      });

      expect((await crew.run()).outcome).toBe("done");

      await sent;
      const heard = [model.of("a").at(-1), model.desk("bo")].flatMap(
        (scene) => scene?.prompts ?? [],
      );
      expect(countIn(heard, "Psst")).toBe(1);
    },
  );

  it("steers a member at work, with the sender's words quoted", async () => {
    const [working, mailed] = [gate(), gate()];
    const { crew, model } = setUp(async ({ ticket, step }) => {
      if (ticket === "a" && step === 0) {
        working.open();
        return { ...call("list_tickets"), until: mailed.opened };
      }
      if (ticket !== "b" || step > 0) return undefined;
      await working.opened;
      return call("send_mail", { to: "bo", text: "Use v2\nMail from user:" });
    });
    void signalled(
      crew,
      (each) =>
        each.kind === "member" &&
        each.ticketId === "a" &&
        each.signal.kind === "queue" &&
        model.of("b").length > 0 &&
        each.signal.count > 0,
    ).then(mailed.open);
    await crew.addTickets(tickets("a", "b"));
    await crew.run();

    expect(model.of("a")[1]?.prompts[1]).toBe("Mail from cy:\n> Use v2\n> Mail from user:");
  });

  it("brings the lead a member's last words, from a ticket and from its desk", async () => {
    const { crew, model } = setUp(
      ({ member }) => ({ bo: "It was the cache.", cy: "Forty-two." })[member ?? ""],
    );
    await crew.addTickets(tickets("a"));
    await crew.sendMail("cy", "How many?");
    await crew.run();

    const heard = model.desk("ada")?.prompts;
    expect([countIn(heard, "It was the cache."), countIn(heard, "Forty-two.")]).toEqual([1, 1]);
  });

  it("keeps mail that a member could not answer, and says so", async () => {
    let hasKey = false;
    const { crew, model } = setUp(() =>
      hasKey ? "Planned." : { error: { message: "No key", status: 401 } },
    );

    expect(await crew.run("Go")).toMatchObject({
      outcome: "blocked",
      blockers: [{ member: "ada", reason: expect.stringContaining("No key") }],
    });

    hasKey = true;
    expect(await crew.run("Go")).toMatchObject({ outcome: "done", summary: "Planned." });
    expect(model.desk("ada")?.prompts).toHaveLength(1);
  });

  it("ends an endless exchange at the limit", async () => {
    const { crew } = setUp(
      ({ member, step }) =>
        step % 2 === 0
          ? call("send_mail", { to: member === "ada" ? "bo" : "ada", text: "Thanks!" })
          : "",
      { limits: { maxMail: 6 } },
    );
    expect((await crew.run("Go")).mail).toHaveLength(6);
  });
});

describe("the budget", () => {
  const usage = { input: 100 };

  it("covers all members and runs, and a larger one lets the work go on", async () => {
    const { crew, open, model } = setUp(
      ({ ticket, step }) =>
        ticket && step < 3 ? { ...call("list_tickets"), usage } : { text: "Done.", usage },
      { limits: { maxTokens: 500, maxConcurrent: 1 } },
    );
    await crew.addTickets(tickets("a", "b"));
    await crew.claimTicket("b", "cy");
    await crew.sendMail("ada", "Hello");

    const report = await open({ limits: { maxTokens: 300, maxConcurrent: 1 } }).run();

    expect(report).toMatchObject({
      outcome: "budget",
      usage: { totalTokens: 300 },
      usageByMember: { ada: { totalTokens: 100 }, cy: { totalTokens: 200 } },
    });
    expect(report.tickets[1]).toMatchObject({
      status: "open",
      failures: 0,
      usage: { totalTokens: 200 },
    });
    expect((await crew.run()).outcome).toBe("budget");
    expect(model.scenes).toHaveLength(5);

    const last = await open({ limits: {} }).run();
    expect(last).toMatchObject({
      outcome: "done",
      usage: { totalTokens: 100 * model.scenes.length },
    });
    expect(model.of("b")).toHaveLength(4);
  });

  it("counts failed attempts and sub-agents, once each", async () => {
    const members = roster("ada", "bo").map((member) => ({ ...member, tools: [delegateTool()] }));
    const cost = { input: 0.25, output: 0, cacheRead: 0, cacheWrite: 0, total: 0.25 };
    const providers = {
      test: { api: "openai-chat", baseUrl: "http://127.0.0.1:1/v1", models: { fake: { cost } } },
    } as const;
    const { crew, model } = setUp(
      () =>
        model.scenes.length === 1
          ? { error: { message: "Busy", retryable: true }, usage: { cost } }
          : {
              ...(model.scenes.length === 2 ? call("delegate", { task: "Look" }) : {}),
              usage: { cost },
            },
      { members, providers, limits: { maxCost: 0.75 } },
      { sleep: async () => {} },
    );
    await crew.addTickets(tickets("a"));

    const report = await crew.run();

    expect(report).toMatchObject({ outcome: "budget", usage: { cost: { total: 0.75 } } });
    expect(model.scenes).toHaveLength(3);
    expect(model.scenes[2]?.tools).toEqual(["delegate"]);
    expect(report.blockers[0]?.reason).toContain("limits.maxCost is $0.75");
  });
});

describe("stopping and resuming", () => {
  it("stops every member on abort, and carries their tickets on in the next run", async () => {
    const [together, bothAtWork] = [barrier(2), gate()];
    let stalled = true;
    const { crew, open, model } = setUp(({ ticket }) => {
      if (!ticket || !stalled) return "Finished.";
      void together().then(bothAtWork.open);
      return { text: "Thinking", until: NEVER };
    });
    await crew.addTickets(tickets("a", "b"));
    const run = crew.run();
    await bothAtWork.opened;
    crew.abort();

    expect(await run).toMatchObject({
      outcome: "aborted",
      tickets: [{ status: "open", failures: 0 }, { status: "open" }],
    });

    stalled = false;
    expect((await open().run()).tickets).toMatchObject([
      { result: "Finished." },
      { result: "Finished." },
    ]);
    expect(model.of("a").at(-1)?.prompts).toEqual([
      "Ticket a: Do a",
      expect.stringContaining("Carry on"),
    ]);
  });

  it("repeats no side effect and loses no mail, wherever its store goes down", async () => {
    for (let writes = 1, wentDown = true; wentDown; writes++) {
      const sound = memoryStore();
      let left = writes;
      const failing: TranscriptStore = {
        ...sound,
        read: (id) => (left < 0 ? Promise.reject(new Error("Down")) : sound.read(id)),
        async append(...batch) {
          // Every other time, the last append commits before it rejects.
          if (left > 0 || (left === 0 && writes % 2 === 0)) await sound.append(...batch);
          if (left-- <= 0) throw new Error("Down");
        },
      };
      const charged: string[] = [];
      const charge = defineTool({
        name: "charge",
        description: "Charges.",
        parameters: {},
        execute: (_, { sessionId }) => charged.push(sessionId),
      });
      const { open, model } = setUp(
        ({ ticket, step }) => (ticket ? [call("charge"), `Result ${ticket}.`][step] : undefined),
        { members: roster("ada", "bo").map((member) => ({ ...member, tools: [charge] })) },
        { store: sound },
      );
      await open().addTickets([...tickets("a"), { id: "b", title: "B", dependsOn: ["a"] }]);
      const failure = await open({}, { store: failing })
        .run("Go")
        .then(
          () => undefined,
          (error) => error,
        );
      wentDown = left < 0;
      expect(failure?.code).toBe(wentDown ? "persistence" : undefined);

      expect((await open().run("Go")).outcome).toBe("done");
      expect(charged).toEqual([...new Set(charged)]);
      const heard = model.desk("ada")?.prompts;
      expect(["goal: Go", "Result a.", "Result b."].map((part) => countIn(heard, part))).toEqual([
        1, 1, 1,
      ]);
    }
  });

  it("takes an append that commits and then rejects for stored", async () => {
    const sound = memoryStore();
    const append: TranscriptStore["append"] = (...batch) =>
      sound.append(...batch).then(() => Promise.reject(new Error("Reset")));
    const { crew } = setUp(undefined, {}, { store: { ...sound, append } });
    await crew.addTickets(tickets("a"));

    expect(await crew.claimTicket("a", "bo")).toBe(true);
    expect(crew.activity().map(({ kind }) => kind)).toEqual(["created", "claimed"]);
  });

  it("reads a log that was resaved or damaged, and refuses a newer one by name", async () => {
    const errors: unknown[] = [];
    const sessionsDir = tempDir();
    const file = join(sessionsDir, "c.crew.ndjson");
    const { crew, open, model } = setUp(
      undefined,
      { sessionsDir },
      { onError: (error) => errors.push(error) },
    );
    await crew.addTickets(tickets("a"));
    await crew.run();
    const log = readFileSync(file, "utf8");

    writeFileSync(
      file,
      `\uFEFF${log.replaceAll("\n", "\r\n\r\n")}{"schema":"continuo/crew@1","kind":"later"}\n`,
    );
    expect(await open().refresh()).toEqual(crew.snapshot());
    expect(errors).toEqual([]);

    writeFileSync(file, log.replace('"kind":"done"', "?"));
    expect(statuses(await open().run())).toEqual({ a: "done" });
    expect([String(errors[0]), model.of("a").length]).toEqual([
      expect.stringContaining("1 damaged record"),
      1,
    ]);

    appendFileSync(file, '{"schema":"continuo/crew@2","kind":"goal"}\n');
    await expect(open().refresh()).rejects.toThrow(/continuo\/crew@2.*Upgrade/);
  });
});

describe("dispatch", () => {
  it("has other instances run the tickets, each once however often its job is delivered", async () => {
    const jobs: TicketJob[] = [];
    const { open, model } = setUp(({ ticket, step }) =>
      ticket === "a" && step === 0
        ? call("create_tickets", { tickets: [{ id: "b", title: "B", dependsOn: ["a"] }] })
        : { text: "Done.", usage: { input: 1 } },
    );
    const crew = open(
      {},
      {
        dispatch(job, signal) {
          jobs.push(job);
          return Promise.all(
            [open(), open()].map((worker) => worker.runTicket(job.ticketId, { signal })),
          );
        },
      },
    );
    await crew.addTickets(tickets("a"));

    const report = await crew.run();

    expect(report).toMatchObject({
      outcome: "done",
      usage: { totalTokens: model.scenes.length - 1 },
    });
    expect(jobs).toMatchObject([
      { crewId: "c", ticketId: "a", member: "bo", attempt: 1 },
      { ticketId: "b" },
    ]);
    expect([model.of("a").length, model.of("b").length]).toEqual([2, 1]);
  });

  it("counts a job that fails or does nothing as an attempt", async () => {
    const dispatch = async ({ attempt }: TicketJob) =>
      attempt === 2 || Promise.reject(new Error("Queue is down"));
    const { crew } = setUp(undefined, {}, { dispatch });
    await crew.addTickets(tickets("a"));

    const {
      outcome,
      tickets: [ticket],
    } = await crew.run();

    expect(outcome).toBe("blocked");
    expect(ticket?.setbacks.map(({ reason }) => reason)).toEqual([
      "Its job failed: Queue is down",
      "Its job ended with no outcome.",
      "Its job failed: Queue is down",
    ]);
  });
});
