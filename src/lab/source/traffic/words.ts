// What an app's source and docs suggest to send it. These are guesses: a wrong one costs a request.
import { decodeText, sortedFiles, type Tree } from '../../core/index.ts';

export interface Words {
  /** May name a parameter. */
  names: string[];
  strings: string[];
  numbers: number[];
}

export const isDoc = (path: string): boolean =>
  /\.(md|mdx|markdown)$/i.test(path) &&
  !/(^|\/)(\.|change|history|licen[cs]e|contributing|code_of)/i.test(path);

const found = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((match) => match.at(-1) ?? '');

/** The commonest first. */
function ranked<T>(items: T[]): T[] {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a).map(([item]) => item);
}

export function wordsIn(text: string): Words {
  const code = text.replace(/^import .*$/gm, '');
  const strings = found(code, /(['"`])([^'"`\s$\\]{1,30})\1/g);
  const names = [
    ...found(code, /[?&]([\w:.-]+)=/g),
    ...found(code, /\b(?:query|params|body|filters?|options)\??\.(\w+)/g),
    ...strings.filter((each) => /^[a-z_$][\w-]*$/i.test(each)),
    ...found(code, /[{,]\s*([a-z_]\w*)(?=\s*[:,}=])/g),
  ];
  const numbers = found(code, /(?<![\w.])(\d[\d_]{0,8})(?![\w.])/g).map((each) =>
    Number(each.replaceAll('_', '')),
  );
  return { names: ranked(names), strings: ranked(strings), numbers: ranked(numbers) };
}

export const textIn = (tree: Tree, keep: (path: string) => boolean): string =>
  sortedFiles(tree)
    .flatMap(([path, { bytes }]) => (keep(path) && bytes.length < 500_000 ? decodeText(bytes) : []))
    .join('\n');

const PARAMETER = /^(:\w+|\{\w+\}|<\w+>|\[\w+\])\??$/;
export const isParameter = (segment: unknown): boolean =>
  typeof segment === 'string' && PARAMETER.test(segment);
