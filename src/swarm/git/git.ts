import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { codeOf, oneLine } from "../../internal/index.js";
import { CrewError } from "../crew-error.js";

/** Set by git for a hook that it runs. Any of them would point our commands at that checkout. */
const LOCATES_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

/** Nobody is there to answer a hook or unlock a key, and hooks may come from a member's work. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  "commit.gpgSign=false",
  "rerere.enabled=false",
  "gc.auto=0",
];

/** A checkout's folder, or a git folder, which must be named as one if `safe.bareRepository` is set. */
type Place = string | { readonly gitDir: string };

type GitOptions = {
  /** The member that any commit is by. */
  readonly author?: string;
  /** Exit status 1 is an answer ("no", or "with conflicts"), and not a failure. */
  readonly mayDecline?: boolean;
};

type GitResult = { readonly ok: boolean; readonly output: string };

/** Runs git with no shell between. `output` is standard output, less its last line break. */
export function runGit(
  place: Place,
  args: readonly string[],
  options: GitOptions = {},
): Promise<GitResult> {
  const [cwd, ...naming] = typeof place === "string" ? [place] : [place.gitDir, "--git-dir=."];
  const argv = ["-C", cwd, ...naming, ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args];
  const env = environment(options.author ?? "crew");
  return new Promise((resolve, reject) => {
    execFile("git", argv, { env, maxBuffer: 256 * 2 ** 20 }, (error, stdout, stderr) => {
      if (!error || (error.code === 1 && options.mayDecline)) {
        resolve({ ok: !error, output: stdout.replace(/\n$/, "") });
        return;
      }
      const why = codeOf(error) === "ENOENT" ? "git is not installed." : stderr || error.message;
      reject(
        new CrewError("git", `git ${args[0]} failed in ${cwd}: ${oneLine(why)}`, { cause: error }),
      );
    });
  });
}

export async function git(place: Place, ...args: string[]): Promise<string> {
  return (await runGit(place, args)).output;
}

/** Runs a command whose exit status is its answer. */
export async function gitSays(place: Place, ...args: string[]): Promise<boolean> {
  return (await runGit(place, args, { mayDecline: true })).ok;
}

/** The commit that a name stands for, if any. */
export async function commitOf(place: Place, name: string): Promise<string | undefined> {
  const args = ["rev-parse", "--verify", "--quiet", `${name}^{commit}`];
  return (await runGit(place, args, { mayDecline: true })).output || undefined;
}

export function isAncestor(place: Place, older: string, newer: string): Promise<boolean> {
  return gitSays(place, "merge-base", "--is-ancestor", older, newer);
}

/** The items of output that was asked for with `-z`. */
export function itemsOf(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

function environment(author: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATES_REPOSITORY.test(name));
  const email = `${author}@crew.invalid`;
  return {
    ...Object.fromEntries(inherited),
    ...{ GIT_AUTHOR_NAME: author, GIT_AUTHOR_EMAIL: email },
    ...{ GIT_COMMITTER_NAME: author, GIT_COMMITTER_EMAIL: email },
    ...{ GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" },
  };
}
