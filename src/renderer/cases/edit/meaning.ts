// What an edit of a case's source is for, and whether a run may capture it unasked.
import type { ProbeKind } from '../../../contract/case.ts';
import { useForm } from '../../lab/useForm.ts';

export type Meaning = 'bug' | 'fix' | ProbeKind;

/** By case, the source files whose uncaptured edits were all typed in this page, as the bug. */
const bugEdits = new Map<string, Set<string>>();

/** A file that had edits before, from before a reload or from another editor, may hold a probe. It is not noted. */
export function noteBugEdit(dir: string, path: string, uncaptured: string[]): void {
  if (!uncaptured.includes(path)) bugEdits.set(dir, (bugEdits.get(dir) ?? new Set<string>()).add(path));
}

export const forgetBugEdits = (dir: string): void => void bugEdits.delete(dir);

export const areBugEdits = (dir: string, uncaptured: string[] | null): boolean =>
  !!uncaptured?.length && uncaptured.every((path) => bugEdits.get(dir)?.has(path));

/** The choice is kept in the workspace, as the edit is on disk. It is absent until it has been read. */
export function useMeaning(dir: string): [Meaning | undefined, (meaning: Meaning) => void] {
  const [meanings, change] = useForm<Record<string, Meaning>>('meanings', {});
  function choose(meaning: Meaning) {
    forgetBugEdits(dir);
    change({ [dir]: meaning });
  }
  return [meanings && (meanings[dir] ?? 'bug'), choose];
}
