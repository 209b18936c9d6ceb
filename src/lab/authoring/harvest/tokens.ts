// Tokenises code, ignoring comments and anything that a formatter may change.
import { applyTextEdits, endOf, findKinds, startOf, type ParsedFile } from '../../source/index.ts';

export interface Token {
  text: string;
  start: number;
  end: number;
}

export function tokensIn(code: string): Token[] {
  return [...code.matchAll(/[\p{L}\p{N}_$]+|[^\s;]/gu)]
    .filter((found) => found[0] !== ',' || !/^\s*[)\]}]/.test(code.slice(found.index + 1, found.index + 200)))
    .map(({ 0: text, index }) => ({
      text: text === '"' ? "'" : text,
      start: index,
      end: index + text.length,
    }));
}

/** Returns a file's tokens without its comments. Offsets refer to the original source. */
export function tokensOf({ text, root }: ParsedFile): Token[] {
  const blanks = findKinds(root, 'comment').map((node) => {
    const [start, end] = [startOf(node), endOf(node)];
    return { start, end, text: ' '.repeat(end - start) };
  });
  return tokensIn(applyTextEdits(text, ...blanks));
}

/** Imports are ignored, because one that only the fix needs is removed when the bug is planted. */
export function withoutImports(source: ParsedFile): Token[] {
  const imports = findKinds(source.root, 'import_statement');
  return tokensOf(source).filter(
    ({ start }) => !imports.some((node) => startOf(node) <= start && start < endOf(node)),
  );
}

export const joinTokens = (tokens: Token[]): string => ` ${tokens.map(({ text }) => text).join(' ')} `;

/** How many tokens the two lists share at their start, and then at their end. */
export function sharedEnds(a: Token[], b: Token[]): [head: number, tail: number] {
  const max = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < max && a[head]?.text === b[head]?.text) head++;
  while (head + tail < max && a.at(-1 - tail)?.text === b.at(-1 - tail)?.text) tail++;
  return [head, tail];
}
