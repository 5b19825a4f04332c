import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineTool } from "continuo";
import { memoryStore } from "continuo/conductor";
import { type CrewDeps, type CrewOptions, createCrew } from "continuo/swarm";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { runScript } from "../support/run-script.js";
import { tempDir } from "../support/temp-dir.js";
import {
  barrier,
  call,
  commitFiles,
  crewModel,
  git,
  roster,
  statuses,
  tickets,
  write,
} from "./support.js";

function setUp(script?: Parameters<typeof crewModel>[0], options: Partial<CrewOptions> = {}) {
  const repo = join(tempDir(), "my répo");
  mkdirSync(repo);
  git(repo, "init", "--initial-branch=main");
  commitFiles(repo, { "notes.txt": "one\n", "app/index.js": "" });
  const [model, store] = [crewModel(script), memoryStore()];
  const open = (more: Partial<CrewOptions> = {}, dispatch?: CrewDeps["dispatch"]) =>
    createCrew(
      {
        crewId: "c",
        members: roster("ada", "bo", "cy"),
        workspace: repo,
        worktrees: true,
        ...options,
        ...more,
      },
      { invokeModel: model.invokeModel, store: more.sessionsDir ? undefined : store, dispatch },
    );
  const pathOf = (id: string) => join(repo, ".git/continuo/c", `ticket-${id}`);
  const merged = () => git(repo, "ls-tree", "-r", "--name-only", "crew/c").split("\n");
  return { repo, model, open, pathOf, merged };
}

const checkoutOf = (repo: string) => [
  git(repo, "status", "--porcelain=2", "--branch"),
  readdirSync(repo),
];
const giveUp = call("finish_ticket", { outcome: "failed", summary: "Stuck" });

describe("worktrees", () => {
  it("start five at once from the feature branch's commit, and leave the checkout as it was", async () => {
    const ids = ["a", "b", "c", "d", "e"];
    const [together, starts] = [barrier(5), [] as string[]];
    const setup = (workspace: string) => {
      starts.push(git(workspace, "rev-parse", "HEAD"));
      return together();
    };
    const { repo, open, merged } = setUp(
      ({ ticket, step }) => (ticket && step === 0 ? write(`${ticket}.txt`, ticket) : undefined),
      { members: roster("ada", "m1", "m2", "m3", "m4", "m5"), worktrees: { setup } },
    );
    git(repo, "switch", "--create", "feature");
    const tip = commitFiles(repo, { "feature.txt": "new" });
    writeFileSync(join(repo, "notes.txt"), "Not committed");
    const before = checkoutOf(repo);
    // Each ticket has an instance of its own, so that only git and the store keep them apart.
    const crew = open({}, ({ ticketId }) => open().runTicket(ticketId));
    await crew.addTickets(tickets(...ids));

    expect(await crew.run()).toMatchObject({
      outcome: "done",
      branch: "crew/c",
      keptWorktrees: [],
    });

    expect(starts).toEqual(Array(5).fill(tip));
    expect(merged()).toEqual(expect.arrayContaining([...ids, "feature"].map((id) => `${id}.txt`)));
    expect(checkoutOf(repo)).toEqual(before);
    expect(git(repo, "worktree", "list").split("\n")).toHaveLength(1);
    expect(git(repo, "branch", "--format=%(refname:short)")).toBe("crew/c\nfeature\nmain");
  });

  it("show later tickets and the lead the merged work, in the workspace's own folder", async () => {
    const { repo, open, model, merged } = setUp(({ member, ticket, step }) => {
      if (step > 0) return undefined;
      return ticket === "a"
        ? write("a.txt", "From a")
        : member && call("grep", { pattern: "From" });
    });
    const crew = open({ workspace: join(repo, "app") });
    await crew.addTickets([...tickets("a"), { id: "b", title: "B", dependsOn: ["a"] }]);
    await crew.run();

    expect(merged()).toContain("app/a.txt");
    expect(model.of("b").at(-1)?.results[0]).toContain("a.txt:1:From a");
    expect(model.desk("ada")?.results[0]).toContain("a.txt:1:From a");
    expect(model.desk("ada")?.tools).not.toEqual(
      expect.arrayContaining([expect.stringMatching(/^(write|edit|bash)$/)]),
    );
    expect(git(repo, "log", "-1", "--format=%an: %s", "crew/c")).toBe("bo: Do a");
  });

  it("turn a conflict into a ticket, which dependents wait for and markers do not pass", async () => {
    const together = barrier(2);
    const { repo, open, model } = setUp(async ({ ticket, step }) => {
      if (ticket === "merge-1")
        return [
          call("read", { path: "notes.txt" }),
          "Looks fine.",
          write("notes.txt", "a and b\n"),
        ][step];
      if (step === 0 && ticket) return call("read", { path: "notes.txt" });
      if (step !== 1 || (ticket !== "a" && ticket !== "b")) return undefined;
      await together();
      return write("notes.txt", `${ticket}\n`);
    });
    const crew = open();
    await crew.addTickets([...tickets("a", "b"), { id: "c", title: "C", dependsOn: ["a", "b"] }]);

    const report = await crew.run();

    expect(statuses(report)).toEqual({ a: "done", b: "done", c: "done", "merge-1": "done" });
    expect(report.tickets[3]).toMatchObject({
      resolves: { files: ["notes.txt"] },
      setbacks: [{ reason: "Conflict markers remain in notes.txt." }],
    });
    expect(model.of("merge-1")[1]?.results[0]).toContain("<<<<<<<");
    expect(model.of("c").at(-1)?.results[0]).toContain("a and b");
    expect([git(repo, "show", "crew/c:notes.txt"), report.keptWorktrees]).toEqual(["a and b", []]);
    expect(readFileSync(join(repo, "notes.txt"), "utf8")).toBe("one\n");
  });

  it("fail the ticket when they cannot be made, and never fall back to the checkout", async () => {
    const { repo, open, model, pathOf } = setUp(({ ticket }) => ticket && write("stray.txt", ""), {
      limits: { maxAttempts: 1 },
    });
    await open().run("Begin");
    mkdirSync(pathOf("a"), { recursive: true });
    git(repo, "branch", "crew-tickets/c/b/in-the-way");
    const before = checkoutOf(repo);
    const crew = open();
    await crew.addTickets(tickets("a", "b"));

    const { blockers } = await crew.run();

    expect(blockers.map(({ reason }) => reason)).toEqual([
      expect.stringContaining("is not a git worktree"),
      expect.stringContaining("git worktree failed"),
    ]);
    expect(model.scenes.filter(({ ticket }) => ticket)).toEqual([]);
    expect(checkoutOf(repo)).toEqual(before);
  });

  it("are kept if they hold untracked, modified or unmerged work", async () => {
    const { repo, open, pathOf, merged } = setUp(
      ({ ticket, step }) => {
        if (ticket === undefined || step > 0) return undefined;
        if (ticket !== "clean")
          writeFileSync(
            join(pathOf(ticket), ticket === "untracked" ? "new.txt" : "notes.txt"),
            "Work",
          );
        if (ticket === "unmerged") commitFiles(pathOf(ticket), {});
        return giveUp;
      },
      { limits: { maxAttempts: 1 } },
    );
    git(repo, "config", "status.showUntrackedFiles", "no");
    const crew = open();
    await crew.addTickets(tickets("untracked", "modified", "unmerged", "clean"));

    const { keptWorktrees } = await crew.run();

    expect(keptWorktrees).toEqual([
      {
        ticketId: "untracked",
        path: pathOf("untracked"),
        reason: "It has modified or untracked files.",
      },
      {
        ticketId: "modified",
        path: pathOf("modified"),
        reason: "It has modified or untracked files.",
      },
      {
        ticketId: "unmerged",
        path: pathOf("unmerged"),
        reason: "It has commits that are not merged.",
      },
    ]);
    expect([existsSync(join(pathOf("untracked"), "new.txt")), existsSync(pathOf("clean"))]).toEqual(
      [true, false],
    );
    expect(merged()).not.toContain("new.txt");
  });

  it("do not move the crew branch while the user has it checked out", async () => {
    const { repo, open, merged } = setUp(
      ({ ticket, step }) => {
        if (!ticket || step > 0) return undefined;
        git(repo, "switch", "crew/c");
        return write("a.txt", "a");
      },
      { limits: { maxAttempts: 1 } },
    );
    const crew = open();
    await crew.addTickets(tickets("a"));

    expect((await crew.run()).blockers[0]?.reason).toContain("The crew branch is checked out");
    expect(git(repo, "status", "--porcelain")).toBe("");

    git(repo, "switch", "main");
    await crew.reopenTicket("a");
    expect([(await crew.run()).outcome, merged()]).toEqual([
      "done",
      expect.arrayContaining(["a.txt"]),
    ]);
  });

  it("are made anew after a checkout that was cut short, whatever the host's hooks and variables", async () => {
    const { repo, open, pathOf, merged } = setUp(({ ticket, step }) =>
      ticket && step === 0 ? write("a.txt", "a") : undefined,
    );
    await open().run("Begin");
    git(
      repo,
      "worktree",
      "add",
      "--lock",
      "--reason=initializing",
      "-b",
      "crew-tickets/c/a",
      pathOf("a"),
    );
    rmSync(join(pathOf("a"), "notes.txt"));
    git(repo, "config", "commit.gpgSign", "true");
    mkdirSync(join(repo, ".git/hooks"), { recursive: true });
    writeFileSync(join(repo, ".git/hooks/pre-commit"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    vi.stubEnv("GIT_INDEX_FILE", join(repo, ".git/index"));
    onTestFinished(() => void vi.unstubAllEnvs());
    const crew = open();
    await crew.addTickets(tickets("a"));

    expect((await crew.run()).outcome).toBe("done");
    expect(merged()).toEqual(["a.txt", "app/index.js", "notes.txt"]);
    expect(git(repo, "status", "--porcelain")).toBe("");
  });

  it("refuse branches that are in the way while the crew can still choose another", async () => {
    const { repo, open } = setUp();
    git(repo, "branch", "crew");
    await expect(open().run("Go")).rejects.toThrow(/branch crew exists.*worktrees\.branch/);

    const renamed = { worktrees: { branch: "work" } };
    git(repo, "branch", "crew-tickets/c/left-over");
    await expect(open(renamed).run("Go")).rejects.toThrow(/left-over exists.*another crewId\./);
    git(repo, "branch", "--delete", "crew-tickets/c/left-over");
    expect(await open(renamed).run("Go")).toMatchObject({ outcome: "done", branch: "work" });
  });

  it("work from a detached head, for a user whose git refuses bare repositories", async () => {
    const { repo, open, merged } = setUp(({ ticket, step }) =>
      ticket && step === 0 ? write("a.txt", "a") : undefined,
    );
    git(repo, "switch", "--detach");
    writeFileSync(`${repo}.config`, "[safe]\nbareRepository = explicit\n");
    vi.stubEnv("GIT_CONFIG_GLOBAL", `${repo}.config`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const crew = open();
    await crew.addTickets(tickets("a"));

    expect(await crew.run()).toMatchObject({ outcome: "done", keptWorktrees: [] });
    expect(merged()).toContain("a.txt");
  });

  it("need a repository with a commit, and a branch that is new", async () => {
    const { open, model } = setUp();
    const empty = tempDir();

    await expect(open({ workspace: empty }).run("Go")).rejects.toThrow(/not a git repository/);
    git(empty, "init");
    await expect(open({ workspace: empty }).run("Go")).rejects.toThrow(/has no commit/);
    await expect(open({ worktrees: { branch: "main" } }).run("Go")).rejects.toThrow(
      /branch main exists/,
    );
    await expect(open({ worktrees: { branch: "a..b" } }).run("Go")).rejects.toThrow(
      /cannot be the name/,
    );
    expect(model.scenes).toEqual([]);
  });

  it("outlive a killed crew, whose next run releases the ticket, tells the lead and redoes nothing", async () => {
    const deploy = defineTool({
      name: "deploy",
      description: "Deploys.",
      parameters: {},
      execute: () => "Deployed twice.",
    });
    const members = roster("ada", "bo").map((member) => ({ ...member, tools: [deploy] }));
    const { repo, open, model, merged } = setUp(undefined, { members });
    const sessionsDir = tempDir();
    const killed = await runScript("test/swarm/doomed-crew.ts", [repo, sessionsDir]);
    expect(killed).toMatchObject({ exitCode: null, stderr: "" });
    await expect(open({ sessionsDir, worktrees: false }).run()).rejects.toThrow(
      /needs the worktrees option/,
    );

    const report = await open({ sessionsDir }).run();

    expect(report).toMatchObject({
      outcome: "done",
      tickets: [{ attempts: 1 }, { setbacks: [{ cause: "died", member: "bo" }] }],
    });
    expect(model.of("a")).toEqual([]);
    expect(model.of("b")).toMatchObject([
      { step: 2, results: [expect.any(String), expect.stringContaining("outcome is unknown")] },
    ]);
    expect(model.desk("ada")?.prompts.join()).toContain("Ticket b was released");
    expect(merged()).toEqual(expect.arrayContaining(["a.txt", "b.txt"]));
  });
});
