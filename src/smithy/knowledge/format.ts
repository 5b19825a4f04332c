import type { Guide } from "../contract.js";

export const format: Guide = {
  id: "format",
  title: "The blueprint file",
  text: `A blueprint is YAML front matter, then the system prompt as Markdown.

\`\`\`markdown
---
name: test-fixer
description: Fixes failing unit tests by changing the code under test.
tools: coding
permissions:
  allow:
    - edit(src/**)
    - bash(npm test)
  deny:
    - edit(test/**)
---

You fix failing unit tests in a Node project.

1. Run \`npm test\` and take the first failure.
2. Read the test and the code that it calls, then fix the code with \`edit\`.
3. Repeat until the tests pass.

The tests are the specification. If one looks wrong, stop and say why.

End with the cause of each failure, the files changed, and the last test result.
\`\`\`

- \`name\`: letters, digits, "-" and "_".
- \`description\`: one line that lets someone choose this agent from a list. Quote it if it holds ": " or " #".
- \`tools\`: one word, out of none, read-only, coding and all.
- \`permissions\` is optional. So is \`model\`: leave it out, and the agent runs on its user's model.`,
};
