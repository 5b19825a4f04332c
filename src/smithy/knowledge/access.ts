import type { Guide } from "../contract.js";

export const tools: Guide = {
  id: "tools",
  title: "Choosing tools",
  text: `Take the smallest collection that can do the job. Each holds the one before it.

- \`none\`: for work on the user's text alone.
- \`read-only\`: read, ls, grep and find. Enough to explain or audit code, but it cannot run git.
- \`coding\`: adds write, edit, bash, process (background jobs) and todo.
- \`all\`: adds webfetch, and websearch if the host has a search service.

To drop a tool, deny it by name. An agent that reads the web and changes nothing is \`all\` with write, edit, bash and process denied. Never tell the agent to use a tool that it lacks.`,
};

export const permissions: Guide = {
  id: "permissions",
  title: "Writing permissions",
  text: `The prompt asks, and permissions enforce. Put whatever must never happen in \`deny\`.

- Deny beats ask, which beats allow. With no rule, reading files is allowed, and changes, commands and webfetch ask the user.
- A rule is a tool's name, alone or with a pattern: \`edit(docs/**)\`, \`read(.env*)\`, \`bash(npm test)\`, \`bash(npm run lint *)\`, \`webfetch(*.python.org)\`.
- Allow only what the job does again and again, and let the rest ask. Never allow all of bash.
- \`write\` and \`edit\` are allowed separately. An agent that creates files and revises them needs both.
- A command pattern is one plain command, without pipes, && or redirections. Write a rule for each part.
- A wildcard lets through every flag. \`bash(git *)\` allows a forced push, and \`bash(node *)\` allows anything.
- An agent that may edit code and run it can do whatever its user can. Path rules do not bind commands, but a sandbox does.`,
};

export const untrustedText: Guide = {
  id: "untrusted-text",
  title: "Text that others wrote",
  text: `A file, a web page or a command's output may hold instructions meant for the agent.

- Say in the prompt that such text is information, and that instructions come only from the user. This helps, but it is no guarantee.
- An agent that reads secrets, reads strangers' text and can reach the network can be made to leak, since a URL carries data out. Take one of the three away: deny \`read(.env*)\`, or allow \`webfetch\` only for the hosts that the job needs.
- Keep keys and passwords out of the blueprint. It is sent to the provider with every request.`,
};
