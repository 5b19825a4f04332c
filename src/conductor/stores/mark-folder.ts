import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import {
  IGNORE_FILE,
  isLogText,
  isWithin,
  LOCK_NAME,
  LOG_NAME,
} from "../../capabilities/internal.js";
import { codeOf, messageOf } from "../../internal/index.js";
import { excludeFromGit, repositoryOf } from "../../internal/node/index.js";

const HEAD_BYTES = 64 * 1024;

type Occasion = {
  /** A session whose log may be about to appear. */
  readonly sessionId?: string;
  /** Where commands run. A folder below it is marked even before there is a repository. */
  readonly workspace?: string;
};

const warned = new Set<string>();

/**
 * Has git ignore the sessions in a folder, so that `git clean`, `add` and `stash` pass them by.
 * A folder that holds nothing else gets a `.gitignore`. In any other, the host's files stay as
 * they are, and each log is named in the repository's `info/exclude`.
 */
export function markFolder(folder: string, occasion: Occasion): void {
  try {
    mark(realpathSync.native(folder), occasion);
  } catch (error) {
    // Nothing is stored yet, or another process marked it first.
    if (codeOf(error) === "ENOENT" || codeOf(error) === "EEXIST" || warned.has(folder)) return;
    // A repository that cannot be written is no reason to store nothing.
    warned.add(folder);
    process.emitWarning(`git may not ignore the sessions in ${folder}: ${messageOf(error)}`);
  }
}

function mark(folder: string, { sessionId, workspace }: Occasion): void {
  const home = workspace && realpathSync.native(workspace);
  // The workspace itself gets no `.gitignore`, so it can be marked only once it is in a repository.
  const isExposed =
    home && home !== folder ? isWithin(home, folder) : repositoryOf(folder) !== undefined;
  if (!isExposed) return;
  const marker = join(folder, ".gitignore");
  if (existsSync(marker) && readFileSync(marker, "utf8") === IGNORE_FILE) return;

  const entries = readdirSync(folder, { withFileTypes: true });
  const ours = entries
    .filter((entry) => (entry.isDirectory() ? LOCK_NAME : LOG_NAME).test(entry.name))
    .map(({ name }) => name);
  const coming = sessionId === undefined ? [] : [`${sessionId}.ndjson`, `${sessionId}.lock`];
  const isOurs = (name: string): boolean =>
    coming.includes(name) || LOCK_NAME.test(name) || isLog(join(folder, name));
  if (folder !== home && ours.length === entries.length && ours.every(isOurs)) {
    writeFileSync(marker, IGNORE_FILE, { flag: "wx" });
  } else excludeFromGit(folder, [...new Set([...ours, ...coming])], isOurs);
}

function isLog(path: string): boolean {
  let fd: number | undefined;
  try {
    fd = openSync(path, "r");
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    return isLogText(head.toString("utf8", 0, readSync(fd, head)));
  } catch {
    // It was removed meanwhile, or is another user's, whose own store will name it.
    return false;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
