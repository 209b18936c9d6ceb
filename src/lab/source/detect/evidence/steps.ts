import { fileText, joinPath } from '../files.ts';
import type { Project } from '../packages.ts';
import { expandCommandLine } from '../scripts.ts';
import { unquotedWord, type ShellStep } from '../shell.ts';
import { readSetupEvidence } from './evidence.ts';
import { makeRecipe } from './tasks.ts';
import type { SeenCommand, Variables } from './types.ts';

/** One step of a command in the evidence. */
export interface SeenStep {
  step: ShellStep;
  command: SeenCommand;
}

const MAX_DEPTH = 4;

/** The steps of a script, with the shell scripts and make targets that it calls expanded. */
export function expandScript(project: Project, script: string, dir: string, depth = 0): ShellStep[] {
  const lines = script
    .replace(/\\\n/g, ' ')
    .split('\n')
    .filter((line) => !/^\s*(#|set\s|$)/.test(line));
  // In a script with conditions or functions, only the unindented lines are certain to run.
  const steps =
    expandCommandLine(project, lines.join('\n'), dir) ??
    lines.filter((line) => /^\S/.test(line)).flatMap((line) => expandCommandLine(project, line, dir) ?? []);
  return steps.flatMap((step) => {
    const inner = depth < MAX_DEPTH && calledScript(project, step);
    return inner ? expandScript(project, inner, step.dir, depth + 1) : step;
  });
}

function calledScript({ tree }: Project, { words, dir }: ShellStep): string | undefined {
  const [program = '', first = '', second] = words.map((word) => unquotedWord(word));
  if (program === 'make') return makeRecipe(tree, dir, first);
  if (/^(\/bin\/)?(ba)?sh$/.test(program))
    return first === '-c' ? second : fileText(tree, joinPath(dir, first));
  return program.endsWith('.sh') ? fileText(tree, joinPath(dir, program)) : undefined;
}

export const seenSteps = (project: Project): SeenStep[] =>
  readSetupEvidence(project.tree).commands.flatMap((command) =>
    expandScript(project, command.script, command.dir).map((step) => ({ step, command })),
  );

/** The variables that the evidence gives to the matching steps. Where two differ, the earlier wins. */
export const seenVariables = (seen: SeenStep[], matches: (step: ShellStep) => boolean): Variables =>
  Object.fromEntries(
    seen
      .filter(({ step }) => matches(step))
      .toReversed()
      .flatMap(({ step, command }) => Object.entries({ ...command.env, ...stepVariables(step) })),
  );

export const stepVariables = (step: ShellStep): Variables =>
  Object.fromEntries(
    step.env
      .filter((word) => word.includes('='))
      .map((word) => [word.slice(0, word.indexOf('=')), unquotedWord(word.slice(word.indexOf('=') + 1))]),
  );
