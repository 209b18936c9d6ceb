import { at, fileText } from '../files.ts';
import type { Project } from '../packages.ts';
import { expand } from '../scripts.ts';
import { valueOf, type ShellStep } from '../shell.ts';
import { evidenceOf } from './evidence.ts';
import { makeRecipe } from './tasks.ts';
import type { SeenCommand, Variables } from './types.ts';

/** One step of a command in the evidence. */
export interface SeenStep {
  step: ShellStep;
  command: SeenCommand;
}

const MOST_DEPTH = 4;

/** The steps of a script, with the shell scripts and make targets that it calls spelled out. */
export function spelledOut(project: Project, script: string, dir: string, depth = 0): ShellStep[] {
  const lines = script
    .replace(/\\\n/g, ' ')
    .split('\n')
    .filter((line) => !/^\s*(#|set\s|$)/.test(line));
  // Of a script with conditions or functions, only the lines outside them run for certain.
  const steps =
    expand(project, lines.join('\n'), dir) ??
    lines.filter((line) => /^\S/.test(line)).flatMap((line) => expand(project, line, dir) ?? []);
  return steps.flatMap((step) => {
    const inner = depth < MOST_DEPTH && calledScript(project, step);
    return inner ? spelledOut(project, inner, step.dir, depth + 1) : step;
  });
}

function calledScript({ tree }: Project, { words, dir }: ShellStep): string | undefined {
  const [program = '', first = '', second] = words.map((word) => valueOf(word));
  if (program === 'make') return makeRecipe(tree, dir, first);
  if (/^(\/bin\/)?(ba)?sh$/.test(program)) return first === '-c' ? second : fileText(tree, at(dir, first));
  return program.endsWith('.sh') ? fileText(tree, at(dir, program)) : undefined;
}

export const seenSteps = (project: Project): SeenStep[] =>
  evidenceOf(project.tree).commands.flatMap((command) =>
    spelledOut(project, command.script, command.dir).map((step) => ({ step, command })),
  );

/** The variables that the evidence gives the steps that match. Where two differ, the earlier holds. */
export const seenVariables = (seen: SeenStep[], matches: (step: ShellStep) => boolean): Variables =>
  Object.fromEntries(
    seen
      .filter(({ step }) => matches(step))
      .toReversed()
      .flatMap(({ step, command }) => Object.entries({ ...command.env, ...assignmentsOf(step) })),
  );

export const assignmentsOf = (step: ShellStep): Variables =>
  Object.fromEntries(
    step.env
      .filter((word) => word.includes('='))
      .map((word) => [word.slice(0, word.indexOf('=')), valueOf(word.slice(word.indexOf('=') + 1))]),
  );
