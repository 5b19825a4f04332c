import type { z } from "zod";
import { describeIssues } from "../output/issues.js";

/** The error codes that JSON-RPC 2.0 defines. */
export const RPC = {
  parse: -32700,
  invalidRequest: -32600,
  unknownMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
} as const;

/** An error that is sent to the other side as it is. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

export type Method = (params: unknown) => unknown;
export type Methods = Readonly<Record<string, Method>>;

/** A method whose parameters are checked. They may come by name, or in the schema's order. */
export function method<Schema extends z.ZodObject>(
  schema: Schema,
  run: (params: z.infer<Schema>) => unknown,
): Method {
  const names = Object.keys(schema.shape);
  return (params) => {
    const named = Array.isArray(params)
      ? Object.fromEntries(params.map((value, at) => [names[at] ?? at, value]))
      : (params ?? {});
    const parsed = schema.safeParse(named);
    if (!parsed.success) throw new RpcError(RPC.invalidParams, describeIssues(parsed.error));
    return run(parsed.data);
  };
}
