import { diffLines } from 'diff';
import { changedPaths, type Tree } from '../../core/index.ts';
import { sitesOf, type Site } from './sites.ts';
import { sourceIn } from './syntax.ts';

/**
 * Converts a hand-written or model-written bug to a site. Returns undefined unless the bug lies within one function of
 * one JavaScript or TypeScript file.
 */
export function siteOfChange(clean: Tree, buggy: Tree): Site | undefined {
  const [path = '', another] = changedPaths(clean, buggy);
  const source = another ? undefined : sourceIn(clean, path);
  if (!source || !buggy.has(path)) return undefined;

  // Keep the imports and top-level declarations that the bug's author removed as unused, because the right code needs
  // them.
  const parts = diffLines(source.text, String(buggy.get(path)?.bytes));
  const isImport = (text = '') => /^import .*\r?\n$/.test(text);
  const wrong = parts
    .filter(({ added, removed, value }, index) => {
      if (added) return !(isImport(value) && isImport(parts[index - 1]?.value));
      return !removed || isImport(value) || (/^[\r\n]*\S/.test(value) && !parts[index + 1]?.added);
    })
    .map(({ value }) => value)
    .join('');

  const { text } = source;
  let [start, tail] = [0, 0];
  while (start < text.length && text[start] === wrong[start]) start++;
  while (start + tail < Math.min(text.length, wrong.length) && text.at(-1 - tail) === wrong.at(-1 - tail))
    tail++;
  const edit = { start, end: text.length - tail, text: wrong.slice(start, wrong.length - tail) };
  return sitesOf(source, [{ shape: { id: 'written', family: '' }, edit }])[0];
}
