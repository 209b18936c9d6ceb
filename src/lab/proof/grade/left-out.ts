// A fix may fail because grading left out a file that it needs. The app's own error seldom says so.
import { posix } from 'node:path';
import { namedByFix, someOf, type Tree } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { gradeOutcome, type Reasons } from './judge.ts';

const NO_PACKAGE = /Cannot find (?:package|module) '[^./]|ModuleNotFoundError/;
const MANIFEST = /(?:^|\/)(?:package\.json|requirements[^/]*\.txt|pyproject\.toml)$/;

/** Adds to the first reason of an unresolved fix the left-out files that the fix names, or that its errors point to. */
export function namingLeftOut(
  reasons: Reasons,
  { tree, ignored }: { tree: Tree; ignored: string[] },
  buggy: Tree,
  { scope }: Host,
): Reasons {
  const [first, ...rest] = reasons;
  if (!first || gradeOutcome(reasons).outcome !== 'unresolved') return reasons;
  const messages = reasons.map(({ message }) => message).join('\n');
  const named = new Set(namedByFix(buggy, tree, ignored));
  const missed = ignored.filter(
    (path) =>
      named.has(path) ||
      (MANIFEST.test(path)
        ? NO_PACKAGE.test(messages)
        : !buggy.has(path) && messages.includes(`/${posix.basename(path)}`)),
  );
  if (!missed.length) return reasons;

  function why(path: string): string {
    if (scope.isTest(path)) return 'its path counts as a test';
    if (MANIFEST.test(path)) return 'a fix cannot change the packages';
    return scope.isSource(path)
      ? 'it is ignored, a backup, or has no data in the patch'
      : 'it is outside the source';
  }
  const files = someOf(missed.map((path) => `${path} (${why(path)})`));
  return [{ ...first, message: `The fix uses what grading left out: ${files}. ${first.message}` }, ...rest];
}
