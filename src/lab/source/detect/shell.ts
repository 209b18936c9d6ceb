import { parse, quote } from 'shell-quote';
import { relative } from './files.ts';

/** One command of a script. Its words are as they were written, quotes and all, so none is quoted anew. */
export interface ShellStep {
  /** The folder of the tree that it runs in. */
  dir: string;
  /** `NAME=value` words. */
  env: string[];
  words: string[];
  /** What follows from the first `|` or `||` on. */
  tail: string[];
  /** Whether it runs beside the steps after it. */
  background: boolean;
}

/** What shell-quote would rewrite: escapes, quotes, substitutions, variables and redirections. */
const VERBATIM =
  /\\.|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|\$|(?:>>?|<)&?\s*|(?<=\S)#|\0/gs;
const CONTROL_WORD = /^(if|for|while|until|case|\{)$/;

export const shellStep = (dir: string, words: string[], env: string[] = []): ShellStep => ({
  dir,
  env,
  words,
  tail: [],
  background: false,
});

/** The commands of a script, or nothing if it is more than a list of them. */
export function splitScript(script: string, dir: string): ShellStep[] | undefined {
  const kept: string[] = [];
  const masked = script.replace(VERBATIM, (part) => `\0${kept.push(part) - 1}\0`);
  if (/['"`\\]/.test(masked)) return undefined;
  const restore = (word: string) =>
    word.replace(/\0(\d+)\0/g, (_, index: string) => kept[Number(index)] ?? '');
  let step = shellStep(dir, []);
  const steps = [step];
  for (const token of parse(masked.replaceAll('\n', ';'))) {
    if (typeof token === 'string' || 'pattern' in token) {
      const word = restore(typeof token === 'string' ? token : token.pattern);
      if (step.tail.length > 0) step.tail.push(word);
      else (step.words.length === 0 && isAssignment(word) ? step.env : step.words).push(word);
    } else if ('comment' in token) break;
    else if (token.op === '|' || token.op === '||') step.tail.push(token.op);
    else if (['&&', ';', '&'].includes(token.op)) {
      step.background = token.op === '&';
      steps.push((step = shellStep(dir, [])));
    } else return undefined;
  }
  if (steps.some(({ words }) => CONTROL_WORD.test(words[0] ?? ''))) return undefined;
  return steps.filter(({ env, words }) => env.length + words.length > 0);
}

export const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*=/.test(word);

/** A word without its quotes. Variables stay as they are. */
export function valueOf(word = ''): string {
  if (!/['"\\]/.test(word) || word.includes('${')) return word;
  const [token, ...more] = parse(word, (name) => `$${name}`);
  if (token === undefined || more.length > 0) return word;
  return typeof token === 'string' ? token : 'pattern' in token ? token.pattern : word;
}

/** Text as one word. */
export const shellQuoted = (text: string): string =>
  /^[\w@:,./=+-]+$/.test(text) ? text : text.includes("'") ? quote([text]) : `'${text}'`;

/** The words without some flags: `bare` ones stand alone or have `=value`, `valued` ones may take the next word. */
export function withoutFlags(words: string[], bare: RegExp | undefined, valued?: RegExp): string[] {
  const kept: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const [name = ''] = valueOf(word).split('=');
    const isValued = valued?.test(name);
    if (!isValued && !bare?.test(name)) kept.push(word);
    else if (!word.includes('=') && (isValued ? /^[^-]/ : /^(\d+|true|false)$/).test(words[index + 1] ?? ''))
      index++;
  }
  return kept;
}

/** The value of the first flag that matches, as `--flag value` or `--flag=value`. */
export function flagValue(words: string[], flag: RegExp): string | undefined {
  const values = words.map((word) => valueOf(word));
  const index = values.findIndex((value) => flag.test(value.split('=')[0] ?? ''));
  const found = values[index];
  return found?.includes('=') ? found.slice(found.indexOf('=') + 1) : found && values[index + 1];
}

/** The lab watches for fixed ports through NODE_OPTIONS, so a script's own value is added to the lab's. */
const adding = (assignment: string): string =>
  assignment.replace(/^NODE_OPTIONS=(?!.*NODE_OPTIONS)/, () => 'NODE_OPTIONS="$NODE_OPTIONS "');

export const stepLine = (step: ShellStep): string =>
  [...step.env.map(adding), ...step.words, ...step.tail].join(' ');

/** The steps as one command for a shell that starts in `from`. */
export function commandOf(steps: ShellStep[], from: string): string {
  const parts = steps.map((step) => {
    const enter = `cd ${shellQuoted(relative(from, step.dir))} && PATH="$PWD/node_modules/.bin:$PATH"`;
    const line = step.dir === from ? stepLine(step) : `(${enter} && ${stepLine(step)})`;
    // Braces keep `&` and `||` from reaching over the steps before.
    if (step.background) return `{ ${line} & }`;
    return step.tail.includes('||') && steps.length > 1 ? `{ ${line}; }` : line;
  });
  return parts.join(' && ');
}
