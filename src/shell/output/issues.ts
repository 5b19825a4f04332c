import { z } from "zod";

/** One line for each problem, each beginning with its key. */
export function describeIssues({ issues }: z.ZodError): string {
  const lines = issues.slice(0, 10).map((issue) => {
    const stray = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
    const key = z.core.toDotPath([...issue.path, ...stray]) || "the top level";
    return `${key}: ${issue.message.replace(/^Invalid \w+: /, "").replace(/\.?$/, ".")}`;
  });
  return lines.join("\n  ");
}
