import { inMiB, LIMITS } from '../tree/limits.ts';
import { changedPaths, tooLong, treeFile, unsafePath, type Tree, type TreeFile } from '../tree/tree.ts';
import { InputError } from '../util/errors.ts';
import { compareText, someOf } from '../util/text.ts';
import { timeLimit, type InTime } from '../util/time-limit.ts';
import { editBinary, editText, tooLarge, type Edited, type PatchContext } from './edit.ts';
import { inTempFolder, TOO_SLOW } from './git.ts';
import { readHeader, type SectionHeader } from './header.ts';
import { parentFolders, pathResolver, type SectionPaths } from './paths.ts';
import { splitPatch, type Section } from './sections.ts';

type FailureReason = 'empty' | 'refused' | 'does_not_apply';

export type Applied =
  | { ok: true; tree: Tree; ignored: string[] }
  | { ok: false; why: FailureReason; message: string; ignored: string[] };

/** `isUnseen` marks a deletion that does not quote the file. */
export type PatchChange = Section & SectionHeader & SectionPaths & { isUnseen?: boolean };

/** A parsed patch, with one change for each file. `unread` is the first changed line that belongs to no file. */
export interface ReadPatch {
  changes: PatchChange[];
  unread?: number;
  isBlank: boolean;
  /** The remaining time limit for this patch. */
  inTime: InTime;
}

const REMEDY = 'Make the patch again with `git diff`, against the tree that it is meant for.';
/** How the ids of the empty blob start, in SHA-1 and SHA-256. */
const EMPTY_BLOB = /\.\.(?:e69d|473a)/;

/** Applies the changes that are in scope, all or none, and lists the paths of the others. */
export async function applyPatch(
  tree: Tree,
  patch: Buffer,
  inScope: (path: string) => boolean,
): Promise<Applied> {
  if (patch.length > LIMITS.patchBytes) throw tooManyBytes(patch.length, LIMITS.patchBytes);
  return applyChanges(tree, readPatch(tree, patch, LIMITS.patchFiles), inScope);
}

export const tooManyBytes = (bytes: number, limit: number): InputError =>
  new InputError(
    `The patch is ${inMiB(bytes)}; the limit is ${inMiB(limit)}. Leave out large and generated files.`,
  );

export function readPatch(tree: Tree, patch: Buffer, maxFiles: number): ReadPatch {
  const inTime = timeLimit(LIMITS.patchSeconds, TOO_SLOW);
  return inTime(() => {
    const { sections, unread } = splitPatch(patch, maxFiles);
    const headed = sections.map((section) => ({ ...section, ...readHeader(section) }));
    const resolvePaths = pathResolver(tree, headed);
    const changes = headed.map((section) => ({ ...section, ...resolvePaths(section) }));
    const isBlank = !changes.length && !/[^\s\0\xef\xbb\xbf\xfe\xff]/.test(patch.toString('latin1'));
    return { changes, unread, isBlank, inTime };
  });
}

/** `setAside` are the paths of changes that the caller has already removed. */
export async function applyChanges(
  tree: Tree,
  { changes, unread, isBlank, inTime }: ReadPatch,
  inScope: (path: string) => boolean,
  setAside: string[] = [],
): Promise<Applied> {
  const refusal = changes.map(whyRefused).find(Boolean);
  if (refusal)
    return { ok: false, why: 'refused', message: `${refusal}. Take that change out.`, ignored: [] };

  const isApplied = ({ kind, from, to }: PatchChange) => kind !== 'no_data' && inScope(from) && inScope(to);
  const kept = inTime(() => changes.filter(isApplied));
  const leftOut = inTime(() => changes.filter((change) => !isApplied(change)));
  const ignored = [...new Set([...setAside, ...leftOut.flatMap(({ from, to }) => [from, to])])].sort(
    compareText,
  );
  const fail = (why: FailureReason, message: string): Applied => ({ ok: false, why, message, ignored });

  if (unread) {
    return fail(
      'does_not_apply',
      `Line ${unread} of the patch is a change, but no part of a unified diff with file names. ${REMEDY}`,
    );
  }
  if (kept.length === 0 && ignored.length === 0) {
    return fail(
      'empty',
      `The patch ${isBlank ? 'is blank' : 'holds text but no diff'}. Hand in the output of \`git diff\`.`,
    );
  }
  if (kept.length === 0) {
    return fail(
      'empty',
      `The patch changes only files that are left out: ${someOf(ignored)}. Change the app's source.`,
    );
  }
  const signal = AbortSignal.timeout(LIMITS.patchSeconds * 1000 + kept.length * 100);
  const result = await inTempFolder((dir) => applyAll({ dir, signal, inTime }, tree, kept));
  if (typeof result === 'string')
    return fail('does_not_apply', `The patch does not apply to ${result}. ${REMEDY}`);
  if (changedPaths(tree, result).length === 0) return fail('empty', 'The patch leaves every file as it was.');
  return { ok: true, tree: result, ignored };
}

function whyRefused({ kind, from, to, modes }: PatchChange): string | undefined {
  // `diff -r` prints "Only in" for any .git or node_modules that it meets.
  if (kind === 'only_named') return undefined;
  for (const path of [from, to]) {
    const why = tooLong(path) ?? unsafePath(path);
    if (why) return `The patch names ${JSON.stringify(path.slice(0, 200))}, which ${why}`;
  }
  const special = modes.find((mode) => /^0*1[26]0[0-7]{3}$/.test(mode));
  return special && `The patch treats ${to} as a ${/^0*12/.test(special) ? 'symbolic link' : 'submodule'}`;
}

/** Returns the new tree, or else the failing path and the reason. */
async function applyAll(context: PatchContext, tree: Tree, changes: PatchChange[]): Promise<Tree | string> {
  const declared = changes.map(({ binary }) =>
    Number(/^(?:literal|delta) (\d+)/.exec(binary?.[0] ?? '')?.[1] ?? 0),
  );
  if (declared.some((size) => size > LIMITS.fileBytes) || sum(declared) > LIMITS.treeBytes) throw tooLarge();

  const files = new Map(tree);
  /** What the current step has overwritten. A copy is taken from the file as it was before its step. */
  const overwritten = new Map<string, TreeFile | undefined>();
  let written = 0;
  for (const [index, change] of changes.entries()) {
    const { kind, from, to, newMode } = change;
    if (change.step !== changes[index - 1]?.step) overwritten.clear();
    const source = (kind === 'copy' ? overwritten.get(from) : undefined) ?? files.get(from);
    const bytes =
      whyInapplicable(change, source, files.has(to)) ?? (await editFile(context, change, source?.bytes));
    if (typeof bytes === 'string') return `${from}: ${bytes}`;
    if (kind === 'delete' && bytes.length > 0) return `${from}: the file holds more than the patch deletes`;
    written += bytes.length;
    if (bytes.length > LIMITS.fileBytes || written > LIMITS.treeBytes) throw tooLarge();

    overwritten.set(from, source);
    if (kind === 'delete' || kind === 'rename') files.delete(from);
    const executable = newMode ? (parseInt(newMode, 8) & 0o100) !== 0 : source?.executable;
    if (kind !== 'delete') files.set(to, treeFile(bytes, executable));
  }

  const sizes = [...files.values()].map((file) => file.bytes.length);
  if (files.size > LIMITS.files || sum(sizes) > LIMITS.treeBytes) throw tooLarge();
  const clash = [...files.keys()].flatMap(parentFolders).find((folder) => files.has(folder));
  return clash ? `${clash}: it would be both a file and a folder` : files;
}

function whyInapplicable(
  change: PatchChange,
  source: TreeFile | undefined,
  targetExists: boolean,
): string | undefined {
  const { kind, hunks, binary, blobs, newMode, to } = change;
  if (kind === 'only_named') return 'it says "Only in" and holds no contents, which `diff -ruN` would add';
  if (kind === 'create' && targetExists) return 'it adds the file, which exists already';
  if ((kind === 'rename' || kind === 'copy') && targetExists) return `${to} exists already`;
  const startsEmpty = kind === 'create' || (kind === 'modify' && hunks[0]?.[0]?.startsWith('@@ -0,0 '));
  if (!source && !startsEmpty) return 'there is no such file';
  if (hunks.length > 0 || binary || kind === 'delete') return undefined;
  const expectsChanges =
    change.header.some((line) => line.startsWith('+++ ')) ||
    (blobs ? !EMPTY_BLOB.test(blobs) : kind === 'modify' && !newMode);
  return expectsChanges ? 'its changes are missing after the header' : undefined;
}

const editFile = (context: PatchContext, change: PatchChange, bytes: Buffer | undefined): Promise<Edited> =>
  change.isUnseen
    ? Promise.resolve(Buffer.alloc(0))
    : change.binary
      ? editBinary(context, bytes, change.blobs ?? '', change.binary)
      : editText(context, bytes ?? Buffer.alloc(0), change);

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
