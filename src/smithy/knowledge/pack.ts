import type { Guide } from "../contract.js";
import { permissions, tools, untrustedText } from "./access.js";
import { format } from "./format.js";
import { finishing, prompts } from "./prompts.js";

/** Short guides on writing agents, in Markdown, for people and for the model that drafts one. */
export const KNOWLEDGE_PACK: readonly Guide[] = [
  format,
  prompts,
  finishing,
  tools,
  permissions,
  untrustedText,
];
