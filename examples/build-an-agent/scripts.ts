import { scriptedModel } from "continuo/testing";

const draft = (tools: string): string => `---
name: changelog
description: Records each change in CHANGELOG.md.
tools: ${tools}
permissions:
  allow:
    - write(CHANGELOG.md)
    - edit(CHANGELOG.md)
  deny:
    - bash
    - process
---

You keep CHANGELOG.md. Add one line under "Unreleased" for each change that the user describes.
Write for people who use the product. End with the lines that you added.`;

/** Its first draft names tools where a collection belongs, so the forge sends it back. */
export const drafter = scriptedModel([draft("read, write"), draft("coding")]);

/** It also tries a file that the blueprint does not allow. */
export const worker = scriptedModel([
  {
    toolCalls: [
      {
        name: "write",
        arguments: { path: "CHANGELOG.md", content: "## Unreleased\n\n- Dark mode\n" },
      },
      { name: "write", arguments: { path: "VERSION", content: "2.0.0\n" } },
    ],
  },
  "Added: Dark mode.",
]);
