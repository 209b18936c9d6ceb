import { posix } from 'node:path';
import type { Tree } from '../../../core/index.ts';
import { at } from '../files.ts';
import { shellStep, valueOf, type ShellStep } from '../shell.ts';

/** Where a Python app lies, and what runs it. */
export interface PythonPlace {
  dir: string;
  /** The interpreter, from `dir`. */
  python: string;
  /** Names of what is installed, in lower case. */
  dependencies: string[];
}

/** A step from the app's own files, run in the app's folder by its environment. Nothing, if its script is not there. */
export function withInterpreter(tree: Tree, { dir, python }: PythonPlace, step: ShellStep): ShellStep[] {
  const [program = '', ...args] = step.words;
  const name = posix.basename(program);
  const words = /^python[\d.]*$/.test(name)
    ? [python, ...args]
    : name.endsWith('.py')
      ? [python, ...step.words]
      : [posix.join(posix.dirname(python), name), ...args];
  const script = valueOf(words[1]);
  return script.endsWith('.py') && !tree.has(at(dir, script)) ? [] : [shellStep(dir, words)];
}
