import type { Guide } from "../contract.js";

export const prompts: Guide = {
  id: "prompts",
  title: "Writing the system prompt",
  text: `Brief a capable colleague who has never seen the project. 100 to 300 words is usually enough.

- Open with the one job, and who it is for. An agent with two jobs is two agents.
- Give the steps that a newcomer would get wrong: where to look first, which command checks the work.
- Give the reason with a rule. "Keep old migrations as they are, because they have already run in production" also covers cases that you did not list.
- Say what to do, not only what to avoid. Capitals and threats make a model apply a rule where it does not fit.
- Do not describe the tools. The model already has their descriptions.
- Do not invent facts about the project. If you do not know the test command, tell the agent to find it.
- Leave out dates and the task of the day. They belong in the user's message, and a prompt that never changes can be cached.`,
};

export const finishing: Guide = {
  id: "finishing",
  title: "Knowing when to stop",
  text: `An agent that is not told what done means stops early or never stops.

- Define done as something that it can observe: a command exits with 0, every file in the list has a verdict.
- Say when to give up: after the same failure twice, after a denied call, or when a choice is the user's. Giving up with a clear account is a good result.
- Close the cheap way out. An agent told only to make tests pass may delete them.
- Fix the shape of the last message: the result first, then evidence as path:line or URL, then what was not checked.
- Allow "nothing found". An agent that must report findings will invent some.`,
};
