// Finding sites in source of any size. The work is counted in characters parsed, never timed.
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { readFolder } from '../../src/lab/core/tree/folder.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { applyTextEdits } from '../../src/lab/source/shape/edit.ts';
import { findMatches, findMatchesUnoptimised, type Search } from '../../src/lab/source/shape/match.ts';
import { searchSites } from '../../src/lab/source/shape/search.ts';
import { loadShapes } from '../../src/lab/source/shape/shapes.ts';
import { findSites, sitesOf } from '../../src/lab/source/shape/sites.ts';
import {
  countSyntaxErrors,
  parse,
  parsedSoFar,
  startOf,
  type ParsedFile,
} from '../../src/lab/source/shape/syntax.ts';
import { workspace } from '../support/cli.ts';
import { app } from '../support/hosts.ts';

const shapes = await loadShapes([]);
const all = () => true;
const repeated = (length: number, line: (index: number) => string) =>
  Array.from({ length }, (_, index) => line(index)).join('\n');
const functions = (count: number) => repeated(count, (n) => `function f${n}(a) { return a.trim() >= ${n}; }`);

test.each<[string, (count: number) => string]>([
  ['functions', functions],
  ['statements', (count) => `function f(a) {\n${repeated(count, (n) => `if (a > ${n}) throw a.trim();`)}\n}`],
  ['properties', (count) => `const a = {\n${repeated(count, (n) => `b${n}: c.trim(),`)}\n};`],
  ['methods', (count) => `class A {\n${repeated(count, (n) => `b${n}(c) { return c.trim(); }`)}\n}`],
  ['elements', (count) => `const a = <p>\n${repeated(count, (n) => `{b${n}.trim()}`)}\n</p>;`],
])('four times as many %s take four times the parsing', (_, write) => {
  const [small, large] = [50, 200].map((count) => {
    const before = parsedSoFar();
    expect(findSites(treeOf({ 'a.jsx': write(count) }), all, shapes).length).toBeGreaterThanOrEqual(count);
    return parsedSoFar() - before;
  });
  expect(large! / small!).toBeLessThan(4.5);
});

describe('the short cuts', () => {
  const places = (source: ParsedFile, search: Search) => [
    findMatches(source, search).map(startOf),
    findMatchesUnoptimised(source, search).map(startOf),
  ];

  test('lose no match of a bundled shape, and keep only sites that parse in their whole file', async () => {
    const { tree } = await readFolder(join(packagePath('resources'), 'hosts/task-report/src'));
    const sites = findSites(tree, all, shapes);
    expect(sites.length).toBeGreaterThan(50);
    for (const path of new Set(sites.map(({ file }) => file))) {
      const source = parse(path, String(tree.get(path)?.bytes));
      for (const shape of shapes) {
        const [quick, plain] = places(source, shape);
        expect(quick, `${shape.id} in ${path}`).toEqual(plain);
      }
      for (const site of sites.filter(({ file }) => file === path))
        expect(
          countSyntaxErrors(parse(path, applyTextEdits(source.text, { ...site, text: site.wrong }))),
          site.id,
        ).toBe(0);
    }
  });

  test.each([
    ['größe', String.raw`^\w+$`],
    ['\u017Fize', '(?i)^size$'],
    ['MAX_SIZE', '(?i)^(min|max)_?size$'],
    ['lte', '^[gl]te?$'],
    ['total', '^[[:alpha:]]+$'],
    ['total', String.raw`\Atotal\z`],
    ['total', '^(sub)?total$'],
  ])('still find %s by %s', (name, regex) => {
    const search = { matcher: { rule: { kind: 'identifier', regex } } };
    expect(places(parse('a.js', `${name};`), search)).toEqual([[0], [0]]);
  });

  test.each([
    ['closes its list', 'f(a, b);', 'b', 'b); g(c'],
    ['runs into the next statement', 'function f() {\n  g();\n  a\n  h()\n}', 'a', 'a +'],
    ['opens a comment', 'function f() { return [a, b]; }', 'a', 'a /*'],
    ['mixes ?? and ||', 'const c = a || b || d;', 'a || b', 'a ?? b'],
  ])('make no site of a change that %s', (_, code, old, text) => {
    const start = code.lastIndexOf(old);
    const change = { shape: { id: 'a', family: '' }, edit: { start, end: start + old.length, text } };
    const harmless = { ...change, edit: { ...change.edit, text: 'z' } };
    expect([change, harmless].map((each) => sitesOf(parse('a.js', code), [each]).length)).toEqual([0, 1]);
  });
});

test('a long search shows its progress, and stops when it is told to', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
  const controller = new AbortController();
  const note = vi.fn(() => controller.abort(new Error('stopped')));
  const before = parsedSoFar();
  const tree = treeOf({ 'a.js': functions(100), 'b.js': functions(2000) });
  await expect(searchSites({ signal: controller.signal, note }, tree, all, shapes)).rejects.toThrow(
    'stopped',
  );
  clock.mockRestore();
  expect(note.mock.calls).toEqual([[expect.stringMatching(/^Finding sites: .* 0 of 2 files, now in a\.js/)]]);
  expect(parsedSoFar() - before).toBeLessThan(tree.get('b.js')!.bytes.length);
});

test('code that is nested too deep is skipped with a word, and the rest is searched', async () => {
  const lab = workspace();
  const deep = `// Generated.\nexport const a = ${'['.repeat(20_000)}b.trim()${']'.repeat(20_000)};\n`;
  const [plain, nested] = await Promise.all(
    [app(), app({ 'src/deep.js': deep })].map((dir) => lab.run(['shapes', dir])),
  );
  expect([nested!.code, nested!.json]).toEqual([0, plain!.json]);
  expect(nested!.stderr).toContain('Skipping src/deep.js: the code at line 2 is nested over 400 deep.');
});
