import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type AgentSpec,
  defineAgent,
  formatBlueprint,
  KNOWLEDGE_PACK,
  loadBlueprint,
  PROFILES,
  parseBlueprint,
  saveBlueprint,
} from "continuo/smithy";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rules } from "../../src/capabilities/index.js";
import { tempDir } from "../support/temp-dir.js";

const FILE = `---
name: menu
description: Keeps the café's menu
tools: coding
model: test/fake
permissions:
  allow:
    - edit(menu/**)
  deny: bash
---

You keep the menu.

---

Prices are in £.
`;
const MENU = {
  name: "menu",
  description: "Keeps the café's menu",
  system: "You keep the menu.\n\n---\n\nPrices are in £.",
  tools: "coding",
  model: "test/fake",
  permissions: { allow: ["edit(menu/**)"], ask: [], deny: ["bash"] },
} as const;

const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");
const withKeys = (keys: string) => `---\nprofile: coder\n${keys}\n---\n`;

function saved(content: string | Buffer) {
  const file = join(tempDir(), "agent.md");
  writeFileSync(file, content);
  return file;
}

describe("a blueprint file", () => {
  it.each([
    ["as UTF-8", FILE],
    ["with a BOM and CRLF", `\uFEFF${FILE.replaceAll("\n", "\r\n")}`],
    ["with CR alone", FILE.replaceAll("\n", "\r")],
    ["as UTF-16LE", utf16(FILE)],
    ["as UTF-16BE", utf16(FILE).swap16()],
    ["as Windows-1252", Buffer.from(FILE, "latin1")],
    [
      "with no-break spaces",
      FILE.replace(/^ +|(?<=[:-]) /gm, (run) => "\u00a0".repeat(run.length)),
    ],
    ["after blank lines", `\n \n${FILE}`],
    [
      "in other letter case",
      FILE.replace("tools: coding", "Tools: Coding").replace("deny", "DENY"),
    ],
  ])("reads the same %s", async (_, content) => {
    expect(await loadBlueprint(saved(content))).toEqual(MENU);
  });

  it("keeps values that look like numbers or booleans as typed", () => {
    const blueprint = parseBlueprint(withKeys("name: 007\ndescription: no\nmodel:"));
    expect(blueprint).toEqual({ ...PROFILES.coder, name: "007", description: "no" });
  });

  it.each([
    ["You are helpful.", "a.md: A blueprint begins with front matter"],
    ["---\nname: a\nNever closed.", 'between two "---" lines'],
    ["---\n- a\n---\n", '"key: value" lines'],
    [withKeys("tool: all"), "a.md: tool: is not a key. The keys are"],
    [withKeys("tools: [read, grep]"), "a.md: tools: must be one of none, read-only, coding, all"],
    [withKeys("name: ../a"), "a.md: name: must be letters"],
    [withKeys("name: a\nName: b"), "a.md: name: is given twice"],
    [withKeys("name: a\nname: b"), "a.md: name: line 4 is not valid YAML"],
    [withKeys("description: Use when: asked"), /^a.md: description: line 3 .* Quote a value/],
    [withKeys("model: Claude Sonnet"), "a.md: model: must be an id"],
    [withKeys("permissions: [bash]"), "a.md: permissions: must be a mapping"],
    [withKeys("permissions:\n  denied: [bash]"), "a.md: permissions.denied: is not a key"],
    [withKeys("permissions:\n  deny: ['bash(a | b)']"), "a.md: permissions.deny: Bad deny rule"],
    [withKeys("permissions:\n  deny:\n    - bash(a: b)"), "Quote a pattern"],
    [withKeys("permissions:\n  deny:\n    - *_delete"), 'Quote a value that begins with "*"'],
    [`${withKeys("system: One.")}Two.`, "a.md: system: is given twice"],
    [withKeys("version: 2\nnovelty: 1"), /^a.md: version: .* only version 1\.$/],
    ["---\nprofile: wizard\n---\n", /^a.md: profile: must be one of [^\n]*$/],
  ])("refuses %j", (text, message) => {
    expect(() => parseBlueprint(text, "a.md")).toThrow(message);
  });

  it("refuses what is too large or too deep", () => {
    expect(() => parseBlueprint(withKeys("#".repeat(70_000)))).toThrow("64 KiB");
    expect(() => parseBlueprint(withKeys(`name: ${"[".repeat(20_000)}`), "a.md")).toThrow(/^a.md/);
  });

  it("has all its problems listed at once, free of control characters", () => {
    expect(() => parseBlueprint('---\n"\\e[2J": 1\ntools: some\n---\n', "a.md")).toThrow(
      expect.objectContaining({
        name: "BlueprintError",
        file: "a.md",
        message: expect.not.stringContaining("\x1b"),
        problems: ["\x1b[2J", "name", "description", "system", "tools"].map((key) =>
          expect.objectContaining({ key }),
        ),
      }),
    );
  });

  it("is named when it cannot be read", async () => {
    const cases = [
      [join(tempDir(), "absent.md"), "There is no such file."],
      [tempDir(), "This is not a regular file."],
      [saved(Buffer.from(FILE, "utf16le")), "This is not text. Save it as UTF-8."],
      [saved(FILE.padEnd(2 ** 20 + 1)), "A blueprint may be 1 MiB at most."],
    ];
    for (const [file = "", message] of cases) {
      await expect(loadBlueprint(file)).rejects.toThrow(`${file}: ${message}`);
    }
  });

  it("is saved with its folders and a version, and replaced only on request", async () => {
    const file = join(tempDir(), "agents", "menu.md");
    await saveBlueprint(file, MENU);
    expect(readFileSync(file, "utf8")).toMatch(/^---\nversion: 1\n/);
    await expect(saveBlueprint(file, PROFILES.coder)).rejects.toThrow("already exists");
    expect(await loadBlueprint(file)).toEqual(MENU);
    await saveBlueprint(file, PROFILES.coder, { overwrite: true });
    expect(await loadBlueprint(file)).toEqual(PROFILES.coder);
  });

  it("reads back as it was written, whatever its text holds", () => {
    const units = ["a", "é", "😀", " ", "\n", "\r", "---", "...", ": ", " #", "'", '"', "*", "\\"];
    const text = fc.string({ unit: fc.constantFrom(...units) }).filter((each) => /\S/.test(each));
    const property = fc.property(text, text, text, (description, system, target) => {
      const blueprint = defineAgent({
        name: "true",
        description,
        system,
        permissions: { deny: [`deploy(${target})`, "*_delete"] },
      });
      expect(parseBlueprint(formatBlueprint(blueprint))).toEqual(blueprint);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("defineAgent", () => {
  it("replaces a profile's fields, and adds to its permissions", () => {
    const permissions = { deny: ["read(.env*)", "write"] };
    expect(defineAgent({ profile: "researcher", name: "scout", permissions })).toEqual({
      ...PROFILES.researcher,
      name: "scout",
      permissions: {
        allow: [],
        ask: [],
        deny: ["write", "edit", "bash", "process", "read(.env*)"],
      },
    });
  });

  it("gives an agent with no profile only the tools that read", () => {
    expect(defineAgent({ name: "a", description: "b", system: "c" }).tools).toBe("read-only");
  });

  it.each(Object.values(PROFILES))("accepts the $name profile as it is", (profile) => {
    expect(defineAgent(profile)).toEqual(profile);
  });

  it.each([
    [undefined, "needs keys"],
    [{ profile: "coder", name: 7 }, "name: must be text, not 7."],
    [{ profile: "constructor" }, "profile: must be one of"],
  ])("refuses %j", (spec, message) => {
    expect(() => defineAgent(spec as AgentSpec)).toThrow(message);
  });
});

it("the knowledge pack shows only blueprints and rules that are valid", () => {
  const all = KNOWLEDGE_PACK.map((guide) => guide.text).join("\n");
  expect(parseBlueprint(/```markdown\n(.*?)```/s.exec(all)?.[1] ?? "").name).toBe("test-fixer");
  const allow = [...all.matchAll(/`(\w+\([^`]*\))`/g)].map(([, pattern = ""]) => pattern);
  expect(allow.length).toBeGreaterThan(5);
  expect(() => rules({ allow })).not.toThrow();
});

it("reads the blueprint that the manual shows", () => {
  const [, shown = ""] = /```text\n(.*?)```/s.exec(readFileSync("docs/smithy.md", "utf8")) ?? [];
  expect(parseBlueprint(shown).permissions).toMatchObject({
    allow: ["edit(src/**)", "bash(npm test)"],
    deny: ["edit(test/**)"],
  });
});
