import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Grade } from '../../../contract/verdict.ts';
import {
  changedPaths,
  codeOf,
  InputError,
  isFolder,
  LIMITS,
  messageOf,
  readLimited,
  type Tree,
  type TreeFile,
} from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { readFixFolder } from './fix-folder.ts';
import { applyFix } from './fix-patch.ts';

/** The buggy tree with a fix's changes inside `source`, or why there is none. */
export type Submission = { ignored: string[] } & ({ tree: Tree } | { reason: Grade['reasons'][number] });

const REASON_CODES = {
  empty: 'empty_patch',
  refused: 'patch_refused',
  does_not_apply: 'patch_does_not_apply',
} as const;

/**
 * `fix` is a patch's bytes, a patch file, or a folder in which the agent bundle's app was edited. A patch past a limit
 * is bad input, and a folder that cannot be read is undecided, except in a solver's attempt, where both count against the solver.
 */
export async function readSubmission(
  fix: Buffer | string,
  buggy: Tree,
  host: Host,
  { isAttempt = false } = {},
): Promise<Submission> {
  const read =
    typeof fix === 'string' && (await isFolder(fix))
      ? await fromFolder(fix, buggy, host, isAttempt)
      : await fromPatch(fix, buggy, host, isAttempt);
  const message = 'tree' in read && (caseClash(buggy, read.tree) ?? usesGraderVariable(buggy, read.tree));
  return message ? { ignored: read.ignored, reason: { code: 'patch_refused', message } } : read;
}

/** A suite that loads the app lets it write the suite's report. This stops the plain way to do that, not every way. */
function usesGraderVariable(buggy: Tree, fixed: Tree): string | undefined {
  const wordsIn = (file?: TreeFile): string[] =>
    file?.bytes.toString('latin1').match(/\b(REPORT_FILE|BUGWALK_[A-Z]+)\b/g) ?? [];
  for (const path of changedPaths(buggy, fixed)) {
    const word = wordsIn(fixed.get(path)).find((each) => !wordsIn(buggy.get(path)).includes(each));
    if (word)
      return `The fix makes ${path} use ${word}, a variable that belongs to the grader. Give your own another name.`;
  }
  return undefined;
}

/** Where the file system ignores letter case, as on macOS, a new `app.TEST.js` would overwrite `app.test.js`. */
function caseClash(buggy: Tree, fixed: Tree): string | undefined {
  const folded = (path: string) => path.normalize('NFD').toUpperCase().toLowerCase();
  const taken = new Map(
    [...fixed.keys()].filter((path) => buggy.has(path)).map((path) => [folded(path), path]),
  );
  for (const path of [...fixed.keys()].filter((each) => !buggy.has(each))) {
    const clashing = taken.get(folded(path));
    if (clashing)
      return `The fix adds ${path}, which some file systems take for ${clashing}. Give it another name.`;
    taken.set(folded(path), path);
  }
  return undefined;
}

const refusal = (message: string): Submission => ({
  ignored: [],
  reason: { code: 'patch_refused', message },
});

async function fromPatch(
  fix: Buffer | string,
  buggy: Tree,
  host: Host,
  isAttempt: boolean,
): Promise<Submission> {
  try {
    const patch = typeof fix === 'string' ? await readLimited(fix, LIMITS.handedInBytes) : fix;
    const applied = await applyFix(buggy, patch, host);
    const { ignored } = applied;
    return applied.ok
      ? { ignored, tree: applied.tree }
      : { ignored, reason: { code: REASON_CODES[applied.why], message: applied.message } };
  } catch (error) {
    const isThere = typeof fix !== 'string' || existsSync(fix);
    if (isAttempt && isThere && error instanceof InputError) return refusal(error.message);
    throw error;
  }
}

/** The errors that the folder's owner can cause, unlike those of a failing disk. */
const OWNER_ERROR_CODES = ['ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG'];

async function fromFolder(folder: string, buggy: Tree, host: Host, isAttempt: boolean): Promise<Submission> {
  const isBundle =
    !isAttempt && ['app', 'REPORT.md', 'RUNNING.md'].every((name) => existsSync(join(folder, name)));
  try {
    const { tree, changed, ignored, refused } = await readFixFolder(
      isBundle ? join(folder, 'app') : folder,
      buggy,
      host,
    );
    if (refused[0]) return { ...refusal(`${refused[0]}. A fix may hold only plain files.`), ignored };
    return changed.length
      ? { ignored, tree }
      : { ignored, reason: { code: 'empty_patch', message: 'Nothing in the source was changed.' } };
  } catch (error) {
    const message = `The fix could not be read. ${messageOf(error)}`;
    if (isAttempt && (error instanceof InputError || OWNER_ERROR_CODES.includes(codeOf(error) ?? '')))
      return refusal(message);
    return { ignored: [], reason: { code: 'capture_failed', message } };
  }
}

/** Reads the folder in which a solver worked. The solver may have removed it. */
export const readAttemptIn = async (folder: string, buggy: Tree, host: Host): Promise<Submission> =>
  (await isFolder(folder))
    ? readSubmission(folder, buggy, host, { isAttempt: true })
    : refusal(`The folder ${folder} is gone.`);
