import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from "unbash";
import { type Word, wrappedBy } from "./wrappers.js";

/** One program with its arguments. */
export type Invocation = {
  /** The `NAME=value` words before the program. */
  readonly assignments: readonly Word[];
  readonly words: readonly Word[];
  /** What it runs in turn, at any depth, as `sudo`, `xargs` and `sh -c` do. */
  readonly wrapped: readonly Invocation[];
};

/** What a command line would do, as far as can be told without running it. */
export type CommandLine = {
  /** Every command in the text, those in substitutions and function bodies included. */
  readonly invocations: readonly Invocation[];
  /** It does nothing but run its invocations: no file redirection, substitution or loop variable. */
  readonly isPlain: boolean;
  /** It may run something that is not among its invocations. */
  readonly isOpaque: boolean;
};

type Survey = { isPlain: boolean; isOpaque: boolean; budget: number };

const MAX_CHARS = 200_000;
/** Words and characters read in all, which nesting would otherwise multiply. */
const MAX_WORK = 5 * MAX_CHARS;
const MAX_DEPTH = 16;

/** Syntax that has no effect of its own. Anything not listed, or new in the parser, is not plain. */
const INERT = new Set<SyntaxNode["type"]>([
  ...(["Script", "Statement", "CompoundList", "AndOr", "Pipeline", "Negation", "Time"] as const),
  ...(["Subshell", "BraceGroup", "Redirected", "If", "Elif", "While", "Assignment"] as const),
  ...(["Word", "Literal", "SingleQuoted", "DoubleQuoted", "Glob", "BraceExpansion"] as const),
  ...(["SimpleExpansion", "FileDescriptor", "HereString", "HereDocDelimiter"] as const),
  "HereDocBody",
]);

function isLiteral(node: SyntaxNode): boolean {
  if (node.type === "Word" || node.type === "DoubleQuoted") {
    return (node.parts ?? []).every(isLiteral);
  }
  return node.type === "Literal" || node.type === "SingleQuoted" || node.type === "AnsiCQuoted";
}

function wordOf(node: Command["args"][number]): Word {
  if (node.type === "Assignment") {
    const { name, index, append, value } = node;
    if (index || append || value.type !== "Word") return { text: node.text, isExact: false };
    return { text: `${name}=${value.value}`, isExact: isLiteral(value) };
  }
  // Bash cuts a word short at a NUL.
  return { text: node.value, isExact: isLiteral(node) && !node.value.includes("\0") };
}

function touchesNoFile({ operator, target }: Redirect): boolean {
  if (!target || !isLiteral(target)) return false;
  return target.value === "/dev/null" || (operator.endsWith("&") && /^(\d+|-)$/.test(target.value));
}

/** These builtins set a variable or evaluate its subscript when given `-v`. */
function namesVariable({ name, args }: Command): boolean {
  if (!["printf", "test", "["].includes(name?.value ?? "")) return false;
  const candidates = (name?.value === "printf" ? args.slice(0, 1) : args).map(wordOf);
  return candidates.some((word) => !word.isExact || word.text.startsWith("-v"));
}

/** A shell other than bash reads `a &>/dev/null b` as two commands. */
function splitsInPosixShell({ redirects, args }: Command): boolean {
  const lastWord = args.at(-1)?.pos ?? 0;
  return redirects.some(({ operator, pos }) => operator.startsWith("&") && pos < lastWord);
}

function isInert(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Command":
      return node.name !== undefined && !namesVariable(node);
    case "Redirect":
      return touchesNoFile(node);
    case "HereDoc":
      return node.closing !== undefined;
    case "ParameterExpansion":
      return !node.operation && !node.index && !node.prefix;
    default:
      return node.type === "AnsiCQuoted" || INERT.has(node.type);
  }
}

function hidesCommands(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Script":
      return Boolean(node.errors?.length);
    case "Command":
      return splitsInPosixShell(node);
    case "AnsiCQuoted":
      // A shell other than bash ends the quote there.
      return node.text.slice(0, -1).includes("\\'");
    case "ParameterExpansion":
      return node.operation?.type === "Transform" || node.operation?.type === "Unknown";
    default:
      return false;
  }
}

function spend(survey: Survey, work: number, depth: number): void {
  survey.budget -= work;
  if (survey.budget < 0 || depth > MAX_DEPTH) throw new RangeError("The command is too involved.");
}

function invoke(
  assignments: readonly Word[],
  words: readonly Word[],
  survey: Survey,
  depth: number,
): Invocation {
  spend(survey, words.length, depth);
  if (words[0]?.isExact === false) survey.isOpaque = true;
  const direct = wrappedBy(words).flatMap((inner) => {
    if (inner === "unknown") {
      survey.isOpaque = true;
      return [];
    }
    if ("script" in inner) return readScript(inner.script, survey, depth + 1);
    // `env` and `sudo` take assignments before the command.
    const start = inner.findIndex((word) => !/^[^/=]+=/.test(word.text));
    if (start < 0) return [];
    return [invoke(inner.slice(0, start), inner.slice(start), survey, depth + 1)];
  });
  return { assignments, words, wrapped: direct.flatMap((each) => [each, ...each.wrapped]) };
}

function readScript(source: string, survey: Survey, depth: number): Invocation[] {
  spend(survey, source.length, depth);
  const invocations: Invocation[] = [];
  const visit = (node: SyntaxNode): void => {
    // The parser scans a substitution again at each level of nesting.
    if (node.type === "CommandExpansion" || node.type === "ProcessSubstitution")
      spend(survey, node.text.length, depth);
    if (!isInert(node)) survey.isPlain = false;
    if (hidesCommands(node)) survey.isOpaque = true;
    if (node.type === "Command" && node.name) {
      const assignments = node.prefix.filter((each) => each.type === "Assignment").map(wordOf);
      invocations.push(invoke(assignments, [node.name, ...node.args].map(wordOf), survey, depth));
    }
    forEachChild(node, visit);
  };
  try {
    visit(parse(source));
  } catch {
    // Too deep or too involved. What was found so far can still be denied.
    survey.isOpaque = true;
  }
  return invocations;
}

/** Reads a command line as bash would. What cannot be read is opaque; it never throws. */
export function readCommandLine(source: string): CommandLine {
  if (source.length > MAX_CHARS) return { invocations: [], isPlain: false, isOpaque: true };
  const survey: Survey = { isPlain: true, isOpaque: false, budget: MAX_WORK };
  const invocations = readScript(source, survey, 0);
  return { invocations, isPlain: survey.isPlain, isOpaque: survey.isOpaque };
}
