// Collects possible input values from an app's source and docs. A wrong guess costs only one request.
import { decodeText, sortedFiles, type Tree } from '../../core/index.ts';

export interface Words {
  /** Possible names of parameters. */
  names: string[];
  strings: string[];
  numbers: number[];
}

export const isDoc = (path: string): boolean =>
  /\.(md|mdx|markdown)$/i.test(path) &&
  !/(^|\/)(\.|change|history|licen[cs]e|contributing|code_of)/i.test(path);

const lastGroups = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((match) => match.at(-1) ?? '');

/** The distinct items, the most frequent first. */
function byFrequency<T>(items: T[]): T[] {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a).map(([item]) => item);
}

export function wordsIn(text: string): Words {
  const code = text.replace(/^import .*$/gm, '');
  const strings = lastGroups(code, /(['"`])([^'"`\s$\\]{1,30})\1/g);
  const names = [
    ...lastGroups(code, /[?&]([\w:.-]+)=/g),
    ...lastGroups(code, /\b(?:query|params|body|filters?|options)\??\.(\w+)/g),
    ...strings.filter((each) => /^[a-z_$][\w-]*$/i.test(each)),
    ...lastGroups(code, /[{,]\s*([a-z_]\w*)(?=\s*[:,}=])/g),
  ];
  const numbers = lastGroups(code, /(?<![\w.])(\d[\d_]{0,8})(?![\w.])/g).map((each) =>
    Number(each.replaceAll('_', '')),
  );
  return { names: byFrequency(names), strings: byFrequency(strings), numbers: byFrequency(numbers) };
}

export const textIn = (tree: Tree, keep: (path: string) => boolean): string =>
  sortedFiles(tree)
    .flatMap(([path, { bytes }]) => (keep(path) && bytes.length < 500_000 ? decodeText(bytes) : []))
    .join('\n');

const PARAMETER = /^(:\w+|\{\w+\}|<\w+>|\[\w+\])\??$/;
export const isParameter = (segment: unknown): boolean =>
  typeof segment === 'string' && PARAMETER.test(segment);
