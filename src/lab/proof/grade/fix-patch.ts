// Applies a fix that comes as a patch. What it holds outside the source is set aside first, and cannot fail the fix.
import { posix } from 'node:path';
import {
  ALWAYS_SKIPPED_NAMES,
  applyChanges,
  ignoredIn,
  LIMITS,
  neededByFix,
  parentFolders,
  readPatch,
  readPatchNotes,
  tooManyBytes,
  tooManyFiles,
  type Applied,
  type PatchChange,
  type Tree,
} from '../../core/index.ts';
import type { Host } from '../../source/index.ts';

/** No tool writes such a path by accident, so it is refused wherever it leads. */
const ESCAPES = /^\/|(?:^|\/)(?:\.\.|\.git)(?:\/|$)/i;

const changeBytes = ({ header, hunks, binary = [] }: PatchChange) =>
  [header, binary, ...hunks].flat().reduce((sum, line) => sum + line.length + 1, 0);

/** Throws an `InputError` if the patch is past a limit. */
export async function applyFix(buggy: Tree, patch: Buffer, { scope }: Host): Promise<Applied> {
  const { hasIgnored, leftOut, refused } = readPatchNotes(patch);
  if (refused) return { ok: false, why: 'refused', message: refused, ignored: [] };
  if (patch.length > LIMITS.handedInBytes) throw tooManyBytes(patch.length, LIMITS.handedInBytes);
  const read = readPatch(buggy, patch, LIMITS.handedInFiles);

  const isToolFile = toolsFilesIn(read.changes);
  const inSource = (path: string) => scope.isSource(path) && (buggy.has(path) || !isToolFile(path));
  const isIgnored = ignoredIn(buggy);
  const isOptional = ({ to }: PatchChange) => hasIgnored && !buggy.has(to) && isIgnored(to);
  const parts = read.inTime(() =>
    read.changes.map((change) => {
      const part = partInSource(change, inSource, buggy);
      return { change, part, isOptional: !!part && !ESCAPES.test(part.to) && isOptional(part) };
    }),
  );
  const setAside = parts.flatMap(({ change: { from, to }, part }) =>
    [from, to].filter((path) => path !== part?.to),
  );

  for (const needed = new Set<string>(); ;) {
    const taken = parts.filter(({ part, isOptional }) => part && (!isOptional || needed.has(part.to)));
    const changes = taken.flatMap(({ part }) => part ?? []);
    const bytes =
      taken.length < parts.length
        ? changes.reduce((sum, change) => sum + changeBytes(change), 0)
        : patch.length;
    if (bytes > LIMITS.patchBytes) throw tooManyBytes(bytes, LIMITS.patchBytes);
    if (changes.length > LIMITS.patchFiles) throw tooManyFiles(LIMITS.patchFiles);

    const waiting = parts.flatMap(({ part, isOptional }) =>
      part && isOptional && !needed.has(part.to) ? part : [],
    );
    const ignored = [
      ...leftOut,
      ...setAside.filter((path) => !inSource(path)),
      ...waiting.map(({ to }) => to),
    ];
    const applied = await applyChanges(buggy, { ...read, changes }, () => true, ignored);
    const fresh = waiting.filter(({ kind }) => kind === 'create').map(({ to }) => to);
    const fixed = applied.ok ? applied.tree : buggy;
    const more = read.inTime(() => neededByFix(buggy, fixed, fresh));
    if (!more.length) return applied;
    for (const path of more) needed.add(path);
  }
}

/** The part of a change that lies in the source. git reports any two similar files as a rename, even if only one is in the source. */
function partInSource(
  change: PatchChange,
  inSource: (path: string) => boolean,
  buggy: Tree,
): PatchChange | undefined {
  const { kind, from, to } = change;
  const escapes = kind !== 'only_named' && (ESCAPES.test(from) || ESCAPES.test(to));
  if (escapes || (inSource(from) && inSource(to))) return change;
  if (kind !== 'rename' && kind !== 'copy') return undefined;
  if (inSource(to)) return buggy.has(from) ? { ...change, kind: 'copy' } : undefined;
  return kind === 'rename' && inSource(from)
    ? { ...change, kind: 'delete', to: from, isUnseen: true }
    : undefined;
}

/** Returns a predicate for tools' files, such as Python's environments and caches. A fix's folder is read without them too. */
function toolsFilesIn(changes: PatchChange[]): (path: string) => boolean {
  const environments = new Set(
    changes.filter(({ to }) => posix.basename(to) === 'pyvenv.cfg').map(({ to }) => posix.dirname(to)),
  );
  // Packages are the grader's, so a change to those inside the source is refused instead.
  const isCache = (name: string) => ALWAYS_SKIPPED_NAMES.has(name) && name !== 'node_modules';
  return (path) =>
    path.startsWith('node_modules/') ||
    path.split('/').some(isCache) ||
    parentFolders(path).some((folder) => environments.has(folder));
}
