import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createBashTool, createProcessTool } from "../../../src/capabilities/commands/index.js";
import { type PermissionRules, rules } from "../../../src/capabilities/permissions/index.js";

const [bash, jobs] = [createBashTool(), createProcessTool()];

function verdict(options: PermissionRules, args: string | Record<string, unknown>) {
  const [tool, input] = typeof args === "string" ? [bash, { command: args }] : [jobs, args];
  return rules(options)({ type: "toolCall", id: "1", name: tool.name, arguments: input }, tool);
}

describe("with some commands allowed", () => {
  const allow = [
    ...["git *", "head*", "npm test", "CI=1 npm run lint", "sudo apt-get install *", "cat *.md"],
    ...["xargs *", "env*", "find *", "timeout *", "sh -c *", "printf *", "echo 'a b'"],
  ].map((pattern) => `bash(${pattern})`);

  it.each([
    "git",
    "git log | head",
    "git status && git diff; git log -1 &",
    "(git status || { git diff; }) 2>&1 >/dev/null",
    "  git   'status'  # && touch x",
    "git log \\\n  --oneline",
    `git commit -m 'a; b && $(c) > d' -m "e | f"`,
    "git add src/*.ts {a,b}.md $FILE",
    "git commit -F - <<'EOF'\n$(not run)\nEOF",
    "npm test",
    "CI=1 npm run lint",
    "cat README.md",
    'echo "a b"',
    "sudo apt-get install jq",
    "git ls-files | xargs -n 1 head -1",
    "timeout -s KILL 5 npm test",
    "find . -name '*.ts' -exec head {} +",
    "sh -c 'git log | head'",
    "env",
  ])("allows %j", async (command) => expect(await verdict({ allow }, command)).toBe("allow"));

  it.each([
    "git status && touch x",
    "git status; touch x",
    "git status\ntouch x",
    "git status & touch x",
    "git status |& tee x",
    "git log $(git rev-parse HEAD)",
    "git log `touch x`",
    'git log "$(touch x)"',
    "git diff <(touch x)",
    "git log $((a[1]))",
    "git log $[a]",
    `git log \${_@P}`,
    `git log \${x:=y}`,
    "git commit -F - <<EOF\n$(touch x)\nEOF",
    "git log > x",
    "git log >> x",
    "git log &> x",
    "git log >& x",
    "head < x",
    "> x",
    "{ git log; } > x",
    "git log {PATH}>/dev/null",
    "git log &>/dev/null touch x",
    "GIT_PAGER=touch git log",
    "PATH=.; git log",
    "headx=1 touch x",
    "for PATH in .; do git log; done",
    "git() { head; }; git log",
    "printf -v PATH .",
    "./git log",
    "head/../evil",
    "gitk",
    "$GIT log",
    "npm test --watch",
    "npm $TEST",
    "CI=2 npm run lint",
    "cat secret README.md",
    "sudo git log",
    "git ls-files | xargs rm",
    "git ls-files | xargs npm test",
    "env touch x",
    "env GIT_PAGER=touch git log",
    "env A-B=1 touch x",
    "env -S 'touch x' git",
    "timeout 5 touch x",
    "timeout --signal git 5 touch x",
    "timeout 5 env touch x",
    "find . -exec head {} + -exec rm {} \\;",
    "find . {-exec,rm} {} +",
    "sh -c 'git log > x'",
    'sh -c "$X"',
    "find . -exec sh -c 'head {}' \\;",
    "git log 'unclosed",
    "git log )",
    "git log &&",
    " ",
  ])("asks about %j", async (command) => expect(await verdict({ allow }, command)).toBe("ask"));
});

describe("with everything allowed but some commands", () => {
  const deny = ["bash(rm -rf *)", "bash(git push)", "bash(curl*)", "bash(./deploy/*)"];
  const options = { allow: ["bash"], deny };

  it.each([
    "git push",
    "git push origin main",
    "git -C app --no-pager push",
    "ls && git push",
    "echo $(git push)",
    "echo `echo \\`git push\\``",
    `echo \${x:-$(git push)}`,
    "cat <<EOF\n$(git push)\nEOF",
    "x=$(git push)",
    "ls > $(git push)",
    "> log git push",
    "A=1 git push",
    "/usr/bin/git push",
    "\\git 'pu'\"sh\"",
    "$'\\x67it' push",
    "gi\\\nt push",
    "GIT.exe push",
    "time git push",
    "! git push",
    "f() { git push; }",
    "for x in 1; do git push; done",
    "sudo -u deploy env -i A=1 nice -n 5 timeout 3 git push",
    "command git push",
    "bash -o pipefail -lc 'ls; sh -c \"git push\"'",
    "eval git 'push'",
    "trap 'git push' EXIT",
    "rm -fr x",
    "rm x -r -v -f",
    "ls | xargs -I % rm -rf %",
    "find . -exec rm -rf {} +",
    "deploy/live.sh",
    "git push\necho 'unclosed",
  ])("denies %j", async (command) => expect(await verdict(options, command)).toBe("deny"));

  it.each([
    "$CMD push",
    "git $ACTION",
    "git pus?",
    "{git,push}",
    "rm $FLAGS x",
    "echo push | xargs git",
    "echo 'git push' | sh",
    "bash <<< 'git push'",
    "source <(echo git push)",
    'eval "$X"',
    "sudo --user root git push",
    "echo 'unclosed",
    `${"env ".repeat(50)}git push`,
    "$(".repeat(1000),
    `: ${"$(: ".repeat(20)}${"x".repeat(100_000)}${")".repeat(20)}`,
    `: ${"x".repeat(300_000)}`,
  ])("asks when it cannot tell (%#)", async (command) =>
    expect(await verdict(options, command)).toBe("ask"),
  );

  it.each([
    "echo git push",
    "git stash push",
    "git commit -m push",
    "git log $REF > out",
    "rm -f x",
    "command -v curl",
    "timeout 5 grep curl notes",
    "bash build.sh",
    '[ -f "$x" ] && echo "$(date)"',
  ])("allows %j", async (command) => expect(await verdict(options, command)).toBe("allow"));

  it("denies a command however deep it sits in shell syntax", async () => {
    const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
    const layer = fc.constantFrom<(inner: string) => string>(
      (inner) => `ls | { ${inner}; }`,
      (inner) => `( ${inner} ) > out`,
      (inner) => `echo "$( ${inner} )"`,
      (inner) => `cat <( ${inner} )`,
      (inner) => `if true; then ${inner}; fi`,
      (inner) => `case x in x) ${inner};; esac`,
      (inner) => `nohup sh -c ${quote(inner)}`,
      (inner) => `eval ${quote(inner)}`,
    );
    const property = fc.asyncProperty(fc.array(layer, { maxLength: 5 }), async (layers) => {
      const command = layers.reduce((inner, wrap) => wrap(inner), "git push");
      expect(await verdict(options, command), command).toBe("deny");
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("background jobs", () => {
  const options = { allow: ["process", "bash(npm run dev)"], deny: ["bash(curl*)"] };

  it.each([
    [{ action: "start", command: "npm run dev" }, "allow"],
    [{ action: "start", command: "touch x" }, "ask"],
    [{ action: "start", command: "curl x" }, "deny"],
  ])("obey the rules for bash: %j", async (args, expected) => {
    expect(await verdict(options, args)).toBe(expected);
  });

  it("cannot start where bash is denied, and are tended without asking", async () => {
    expect(await verdict({ deny: ["bash"] }, { action: "start", command: "ls" })).toBe("deny");
    expect(await verdict({ deny: ["bash(ls)"] }, { action: "stop", id: "job-1" })).toBe("allow");
  });
});

it("lets deny beat ask, and ask beat allow", async () => {
  const options = { allow: ["bash(git *)"], ask: ["bash(git push)"], deny: ["bash(git push -f)"] };
  const commands = ["git log", "git log; git push", "git push origin -f"];
  const verdicts = await Promise.all(commands.map((command) => verdict(options, command)));
  expect(verdicts).toEqual(["allow", "ask", "deny"]);
});

it("takes a deny rule that ends in :* as a prefix too", async () => {
  const options = { allow: ["bash"], deny: ["bash(git push:*)"] };

  expect(await verdict(options, "git push origin main")).toBe("deny");
  expect(await verdict(options, "git pull")).toBe("allow");
});
