import type { Expand } from "./fields.js";

const VARIABLE = /\$\{(?:(env|input):)?([\w.-]+)(?::-([^{}]*))?\}/g;

/** No shell starts a server, so nothing else would understand a path that begins with `~`. */
function withHome(text: string, field: string): string {
  const isPath = field === "command" || field === "cwd";
  return isPath ? text.replace(/^~(?=$|[/\\])/, `\${userHome}`) : text;
}

/** Replaces `${VAR}`, `${env:VAR}` and `${VAR:-default}`. A value is never expanded again. */
export function expander(env: Readonly<Record<string, string | undefined>>): Expand {
  return (text, field) =>
    withHome(text, field).replace(
      VARIABLE,
      (whole, kind: string | undefined, name: string, fallback?: string) => {
        if (kind === "input") {
          throw new Error(`"${field}" uses ${whole}, which an editor asks for; use a variable`);
        }
        const value = Object.hasOwn(env, name) ? env[name] : undefined;
        const result = fallback === undefined ? value : value || fallback;
        if (result !== undefined) return result;
        throw new Error(
          `"${field}" uses the variable ${name}, which is not set; set it, or write \${${name}:-default}`,
        );
      },
    );
}
