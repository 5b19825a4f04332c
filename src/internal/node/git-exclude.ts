import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

/** The top of the working tree that holds a real path, if one does. */
export function repositoryOf(path: string): string | undefined {
  const dotGit = `${path}${sep}.git`;
  // A folder with no HEAD is no repository to git either.
  if (existsSync(dotGit) && (statSync(dotGit).isFile() || existsSync(join(dotGit, "HEAD"))))
    return path;
  const parent = dirname(path);
  return parent === path ? undefined : repositoryOf(parent);
}

/**
 * Has git ignore names in a folder, through `info/exclude`: unlike a `.gitignore`, that is in no
 * commit, and no checkout or stash takes it back. `confirm` is asked about each name that is new.
 */
export function excludeFromGit(
  folder: string,
  names: readonly string[],
  confirm: (name: string) => boolean = () => true,
): void {
  const real = realpathSync.native(folder);
  const top = repositoryOf(real);
  const gitDir = top && commonDirOf(top);
  if (!top || !gitDir) return;
  const file = join(gitDir, "info", "exclude");
  const text = textOf(file);
  const known = new Set(text.split(/\r?\n/));
  const added = names.flatMap((name) => {
    const path = relative(top, join(real, name)).replaceAll(sep, "/");
    const pattern = `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}`;
    return known.has(pattern) || !confirm(name) ? [] : `${pattern}\n`;
  });
  if (added.length === 0) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, (/[^\n]$/.test(text) ? "\n" : "") + added.join(""));
}

/** In a submodule or a linked worktree, `.git` is a file that says where the real one is. */
function commonDirOf(top: string): string | undefined {
  const dotGit = join(top, ".git");
  if (statSync(dotGit).isDirectory()) return dotGit;
  const own = /^gitdir: *(.+)/.exec(textOf(dotGit))?.[1];
  if (!own || !existsSync(resolve(top, own, "HEAD"))) return undefined;
  return resolve(top, own, textOf(resolve(top, own, "commondir")).trim());
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}
