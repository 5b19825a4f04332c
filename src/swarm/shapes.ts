import { z } from "zod";
import type { TicketInit } from "./contract/board.js";
import { CrewError, type CrewErrorCode } from "./crew-error.js";

export const MAX_TEXT = 100_000;

/** Names become parts of file and branch names, which some systems compare without case. */
export const NAME = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,39}$/, 'use 1 to 40 lower-case letters, digits, "-" or "_"');

export const TEXT = z.string().max(MAX_TEXT).regex(/\S/, "must not be blank");

export const COUNT = z.int().min(1);

export const TICKETS: z.ZodType<readonly TicketInit[]> = z.array(
  z.strictObject({
    id: NAME.describe('Short and new, such as "parse-dates".'),
    title: TEXT.max(200),
    description: z.string().max(MAX_TEXT).optional().describe("All that its owner needs to know."),
    dependsOn: z.array(NAME).optional().describe("Ids of tickets that must be done first."),
    assignee: z.string().optional().describe("A member's name or role. Default: anyone."),
  }),
);

export function callable<F>(): z.ZodType<F> {
  return z.custom<F>((value) => typeof value === "function", "must be a function");
}

/** Returns the value as the schema reads it, or throws its first problem. */
export function check<T>(
  name: string,
  value: unknown,
  schema: z.ZodType<T>,
  code: CrewErrorCode,
): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new CrewError(code, `${[name, ...(issue?.path ?? [])].join(".")}: ${issue?.message}.`);
}
