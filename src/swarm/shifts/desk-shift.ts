import { tellLead } from "../board/attempts.js";
import { readMail } from "../board/requests.js";
import type { Config } from "../config.js";
import type { CrewMember } from "../contract/options.js";
import { converse } from "./converse.js";
import { paragraphs } from "./prompts.js";
import type { Site } from "./site.js";

/** A member has one session for all that it does between tickets. */
export function deskOf({ crewId }: Config, member: string): string {
  return `${crewId}.desk.${member}`;
}

/** Has a member answer its mail. If this rejects, the mail is still owed to its desk. */
export async function workDesk(site: Site, member: CrewMember, signal: AbortSignal): Promise<void> {
  const { config, log, worktrees } = site;
  const sessionId = deskOf(config, member.name);
  await log.apply((ledger) => readMail(ledger, member.name, sessionId));
  const look = async (): Promise<string> =>
    (await worktrees?.openDesk(member.name)) ?? config.workspace;
  const assignment = { member, sessionId, workspace: await look(), inputs: [], beforeMail: look };
  const answers = await converse(site, assignment, signal);

  await log.apply(() => {
    if (member === config.lead) return [{ kind: "answered", sessionId, summary: answers.at(-1) }];
    const news = answers.length > 0 ? [tellLead(config, member.name, paragraphs(...answers))] : [];
    return [{ kind: "answered", sessionId }, ...news];
  });
}
