import { posix } from 'node:path';
import type { Tree } from '../../../core/index.ts';
import { joinPath } from '../files.ts';
import { shellStep, unquotedWord, type ShellStep } from '../shell.ts';

/** A Python app's folder and its interpreter. */
export interface PythonPlace {
  dir: string;
  /** The interpreter's path, relative to `dir`. */
  python: string;
  /** The names of the installed packages, in lower case. */
  dependencies: string[];
}

/**
 * Rewrites a step from the evidence to run in the app's folder and environment. Empty if the step's script is missing.
 */
export function withInterpreter(tree: Tree, { dir, python }: PythonPlace, step: ShellStep): ShellStep[] {
  const [program = '', ...args] = step.words;
  const name = posix.basename(program);
  const words = /^python[\d.]*$/.test(name)
    ? [python, ...args]
    : name.endsWith('.py')
      ? [python, ...step.words]
      : [posix.join(posix.dirname(python), name), ...args];
  const script = unquotedWord(words[1]);
  return script.endsWith('.py') && !tree.has(joinPath(dir, script)) ? [] : [shellStep(dir, words)];
}
