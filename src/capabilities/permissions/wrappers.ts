/** One word of a command. If it is not exact, the shell will expand it into who knows what. */
export type Word = { readonly text: string; readonly isExact: boolean };

/** Something that a command runs in turn: another command, shell source, or it cannot be told. */
export type Wrapped = readonly Word[] | { readonly script: string } | "unknown";

/** How a program's own arguments end: its options that take a value, then so many operands. */
type Syntax = { readonly valued?: string; readonly operands?: number };

const PREFIXES = new Map<string, Syntax>(
  Object.entries({
    builtin: {},
    busybox: {},
    chroot: { operands: 1 },
    command: {},
    doas: { valued: "aCu" },
    env: { valued: "aCPu" },
    exec: { valued: "a" },
    flock: { valued: "Ew", operands: 1 },
    ionice: { valued: "cnpPu" },
    nice: { valued: "n" },
    nohup: {},
    setsid: {},
    stdbuf: { valued: "eio" },
    sudo: { valued: "CDgpRrTtUu" },
    taskset: { operands: 1 },
    time: { valued: "fo" },
    timeout: { valued: "ks", operands: 1 },
    xargs: { valued: "adEIJLnPs" },
  }),
);
const SHELLS = new Set(["bash", "sh", "dash", "ash", "zsh", "ksh"]);
const INSCRUTABLE = new Set(["alias", "hash", "parallel", "runuser", "script", "su", "watch"]);
const FIND_ACTIONS = new Set(["-exec", "-execdir", "-ok", "-okdir"]);
const FROM_INPUT: Word = { text: "", isExact: false };

/** A program's name without its folder, case or Windows extension. */
export function programName(text: string): string {
  return text
    .slice(Math.max(text.lastIndexOf("/"), text.lastIndexOf("\\")) + 1)
    .toLowerCase()
    .replace(/\.exe$/, "");
}

/** The short options and what follows them, or nothing if the boundary cannot be told. */
function afterOptions(
  args: readonly Word[],
  valued = "",
): { flags: string; rest: readonly Word[] } | undefined {
  let flags = "";
  let index = 0;
  for (; /^[-+]/.test(args[index]?.text ?? ""); index++) {
    const { text } = args[index] as Word;
    if (text === "--") {
      index++;
      break;
    }
    if (text.startsWith("--")) {
      // Without "=", the next word may be this option's value or may be the command.
      if (!text.includes("=") && index + 1 < args.length) return undefined;
      if (text.startsWith("--s")) flags += "S";
      continue;
    }
    const valueAt = [...text].findIndex((letter) => valued.includes(letter));
    flags += valueAt < 0 ? text : text.slice(0, valueAt);
    if (valueAt === text.length - 1) index++;
  }
  const isCertain = args.slice(0, index).every((word) => word.isExact);
  return isCertain ? { flags, rest: args.slice(index) } : undefined;
}

function scriptOf(words: readonly Word[]): Wrapped {
  if (words.some((word) => !word.isExact)) return "unknown";
  return { script: words.map((word) => word.text).join(" ") };
}

/** A word that the wrapper replaces, such as `{}`, is no longer exact. */
function withPlaceholder(words: readonly Word[], placeholder: string): Word[] {
  return words.map((word) => (word.text.includes(placeholder) ? FROM_INPUT : word));
}

function byPrefix(name: string, args: readonly Word[], syntax: Syntax): Wrapped[] {
  const parsed = afterOptions(args, syntax.valued);
  if (!parsed || (name === "env" && parsed.flags.includes("S"))) return ["unknown"];
  if (name === "command" && /v/i.test(parsed.flags)) return [];
  const operands = parsed.rest.slice(0, syntax.operands ?? 0);
  const command = parsed.rest.slice(operands.length);
  if (operands.some((word) => !word.isExact) || command[0]?.text.startsWith("-"))
    return ["unknown"];
  if (command.length === 0) return name === "sudo" && /[is]/.test(parsed.flags) ? ["unknown"] : [];
  if (name !== "xargs") return [command];

  const options = args.slice(0, -command.length).map((word) => word.text);
  const placeholder = /(?:^| )-\w*?[IJi] ?(\S+)/.exec(options.join(" "))?.[1] ?? "{}";
  return [[...withPlaceholder(withPlaceholder(command, placeholder), "{}"), FROM_INPUT]];
}

/** A script in a file is a program like any other. One that is piped in could be anything. */
function byScriptFile(file: Word | undefined): Wrapped[] {
  return file?.isExact && !/^\/(dev|proc)\//.test(file.text) ? [] : ["unknown"];
}

function byShell(args: readonly Word[]): Wrapped[] {
  const parsed = afterOptions(args, "oO");
  if (parsed?.flags.includes("c")) return [scriptOf(parsed.rest.slice(0, 1))];
  return !parsed || parsed.flags.includes("s") ? ["unknown"] : byScriptFile(parsed.rest[0]);
}

function byFind(args: readonly Word[]): Wrapped[] {
  const commands: Word[][] = [];
  let open: Word[] | undefined;
  for (const [index, word] of args.entries()) {
    const ends = word.text === ";" || (word.text === "+" && args[index - 1]?.text === "{}");
    if (open && !ends) open.push(word);
    else open = FIND_ACTIONS.has(word.text) ? [] : undefined;
    if (open?.length === 0) commands.push(open);
  }
  // An expansion could turn into an action.
  const hidden = args.some((word) => !word.isExact && /[$`{]/.test(word.text));
  const found = commands.map((command) => withPlaceholder(command, "{}"));
  return hidden ? [...found, "unknown"] : found;
}

/** What a command would run on behalf of its arguments, for the programs whose job that is. */
export function wrappedBy([program, ...args]: readonly Word[]): Wrapped[] {
  const name = programName(program?.text ?? "");
  const syntax = PREFIXES.get(name);
  if (syntax) return byPrefix(name, args, syntax);
  if (SHELLS.has(name)) return byShell(args);
  if (name === "find") return byFind(args);

  const operands = args[0]?.text === "--" ? args.slice(1) : args;
  if (name === "eval") return [scriptOf(operands)];
  if (name === "trap") return [scriptOf(operands.slice(0, 1))];
  if (name === "source" || name === ".") return byScriptFile(operands[0]);
  return INSCRUTABLE.has(name) ? ["unknown"] : [];
}
