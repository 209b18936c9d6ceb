import { quote } from 'shell-quote';
import { parse, type Command, type PipelineNode } from 'unbash';
import { commandWords, simpleCommands } from '../../core/index.ts';
import { relative } from './files.ts';

/** One command of a script. Its words keep their original quotes, so they never have to be quoted again. */
export interface ShellStep {
  /** The folder in the tree in which the command runs. */
  dir: string;
  /** `NAME=value` words. */
  env: string[];
  words: string[];
  /** The words from the first `|` or `||` on. */
  tail: string[];
  /** Whether the command runs in the background, in parallel with later steps. */
  background: boolean;
}

export const shellStep = (dir: string, words: string[], env: string[] = []): ShellStep => ({
  dir,
  env,
  words,
  tail: [],
  background: false,
});

/** The commands of a script. Undefined if it is more than a list of them: a loop, a group or a syntax error. */
export function splitScript(script: string, dir: string): ShellStep[] | undefined {
  const { commands: statements, errors } = parse(script);
  if (errors?.length) return undefined;
  const steps: ShellStep[] = [];
  for (const { command, background } of statements) {
    const [pipelines, operators] =
      command.type === 'AndOr' ? [command.commands, command.operators] : [[command], []];
    let step = shellStep(dir, []);
    for (const [index, pipeline] of pipelines.entries()) {
      const [first, ...piped] = pipelineWords(script, pipeline) ?? [];
      if (!first) return undefined;
      if (operators[index - 1] === '||') step.tail.push('||', ...first);
      else {
        const programAt = first.findIndex((word) => !isAssignment(word));
        const env = first.splice(0, programAt < 0 ? first.length : programAt);
        steps.push((step = shellStep(dir, first, env)));
      }
      step.tail.push(...piped.flatMap((words) => ['|', ...words]));
    }
    step.background = !!background;
  }
  return steps;
}

/** The words of each command in a pipeline, as they were written. Undefined if a command does not fit on one line. */
function pipelineWords(script: string, node: PipelineNode): string[][] | undefined {
  const written = ({ pos, end }: { pos: number; end: number }) => script.slice(pos, end);
  const [prefixes, commands] = node.type === 'Pipeline' ? [node.prefixes, node.commands] : [[], [node]];
  if (node.type === 'Pipeline' && node.operators.includes('|&')) return undefined;
  const isPlain = (command: PipelineNode): command is Command =>
    command.type === 'Command' && !command.redirects.some(({ type }) => type === 'HereDoc');
  if (!commands.every((command) => isPlain(command) || command.type === 'TestCommand')) return undefined;
  return commands.map((command, index) =>
    [
      ...(index === 0 ? prefixes : []),
      ...(isPlain(command)
        ? [...command.prefix, ...(command.name ? [command.name] : []), ...command.suffix]
        : [command]),
    ].map(written),
  );
}

export const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*=/.test(word);

/** A word without its quotes. Variables stay as they are. */
export function unquotedWord(word = ''): string {
  if (!/['"\\]/.test(word)) return word;
  // The word is parsed as an argument, where it cannot be taken for a keyword or an assignment.
  const [, value, ...more] = simpleCommands(`: ${word}`).slice(0, 1).flatMap(commandWords);
  return value === undefined || more.length > 0 ? word : value;
}

/** Quotes text as one word, if it needs quotes. */
export const shellQuoted = (text: string): string =>
  /^[\w@:,./=+-]+$/.test(text) ? text : text.includes("'") ? quote([text]) : `'${text}'`;

/** Removes flags. A `bare` flag stands alone or has `=value`; a `valued` flag may also take the next word. */
export function withoutFlags(words: string[], bare: RegExp | undefined, valued?: RegExp): string[] {
  const kept: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const [name = ''] = unquotedWord(word).split('=');
    const isValued = valued?.test(name);
    if (!isValued && !bare?.test(name)) kept.push(word);
    else if (!word.includes('=') && (isValued ? /^[^-]/ : /^(\d+|true|false)$/).test(words[index + 1] ?? ''))
      index++;
  }
  return kept;
}

/** The value of the first flag that matches, as `--flag value` or `--flag=value`. */
export function flagValue(words: string[], flag: RegExp): string | undefined {
  const values = words.map((word) => unquotedWord(word));
  const index = values.findIndex((value) => flag.test(value.split('=')[0] ?? ''));
  const found = values[index];
  return found?.includes('=') ? found.slice(found.indexOf('=') + 1) : found && values[index + 1];
}

/** The lab watches for fixed ports through NODE_OPTIONS, so a script's own value is added to the lab's. */
const appendingNodeOptions = (assignment: string): string =>
  assignment.replace(/^NODE_OPTIONS=(?!.*NODE_OPTIONS)/, () => 'NODE_OPTIONS="$NODE_OPTIONS "');

export const stepLine = (step: ShellStep): string =>
  [...step.env.map(appendingNodeOptions), ...step.words, ...step.tail].join(' ');

/** The steps as one command for a shell that starts in `from`. */
export function joinSteps(steps: ShellStep[], from: string): string {
  const parts = steps.map((step) => {
    const enter = `cd ${shellQuoted(relative(from, step.dir))} && PATH="$PWD/node_modules/.bin:$PATH"`;
    const line = step.dir === from ? stepLine(step) : `(${enter} && ${stepLine(step)})`;
    // Braces keep `&` and `||` from applying to the earlier steps.
    if (step.background) return `{ ${line} & }`;
    return step.tail.includes('||') && steps.length > 1 ? `{ ${line}; }` : line;
  });
  return parts.join(' && ');
}
