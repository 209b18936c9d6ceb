// Tracks which patch an edit of a case's source is meant for, and whether a run may capture it automatically.
import type { ProbeKind } from '../../../contract/case.ts';
import { useForm } from '../../lab/useForm.ts';

export type Meaning = 'bug' | 'fix' | ProbeKind;

/** For each case, the source files whose uncaptured edits were all typed in this page while "the bug" was selected. */
const bugEdits = new Map<string, Set<string>>();

/** Skips a file that already had edits, from before a reload or from another editor, because those may be a probe. */
export function noteBugEdit(dir: string, path: string, uncaptured: string[]): void {
  if (!uncaptured.includes(path)) bugEdits.set(dir, (bugEdits.get(dir) ?? new Set<string>()).add(path));
}

export const forgetBugEdits = (dir: string): void => void bugEdits.delete(dir);

export const areBugEdits = (dir: string, uncaptured: string[] | null): boolean =>
  !!uncaptured?.length && uncaptured.every((path) => bugEdits.get(dir)?.has(path));

/** The choice is saved in the workspace, because the edit it describes is on disk too. It is undefined until loaded. */
export function useMeaning(dir: string): [Meaning | undefined, (meaning: Meaning) => void] {
  const [meanings, change] = useForm<Record<string, Meaning>>('meanings', {});
  function choose(meaning: Meaning) {
    forgetBugEdits(dir);
    change({ [dir]: meaning });
  }
  return [meanings && (meanings[dir] ?? 'bug'), choose];
}
