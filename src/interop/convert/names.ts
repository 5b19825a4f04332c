import { createHash } from "node:crypto";

const MAX_NAME = 64;
const MAX_SERVER_PART = 28;
const DIGEST_LENGTH = 8;

/** With no `_` doubled or at an end, so that the `__` after it is unmistakable. */
const PLAIN_SERVER = /^[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$/;

function shortened(name: string, room: number): string {
  const digest = createHash("sha256").update(name).digest("hex").slice(0, DIGEST_LENGTH);
  const slug = name.replace(/[^A-Za-z0-9-]+/g, "_").slice(0, room - DIGEST_LENGTH - 1);
  return [...slug.split("_").filter(Boolean), digest].join("_");
}

/**
 * The name that a model and a policy see. It depends on these two names alone, so it outlasts
 * restarts and other servers, and all of a server's tools share one prefix for rules to match.
 */
export function exposedName(server: string, tool: string): string {
  const isPlain = server.length <= MAX_SERVER_PART && PLAIN_SERVER.test(server);
  const prefix = `mcp__${isPlain ? server : shortened(server, MAX_SERVER_PART)}__`;
  const room = MAX_NAME - prefix.length;
  return prefix + (tool.length <= room && /^[\w-]+$/.test(tool) ? tool : shortened(tool, room));
}
