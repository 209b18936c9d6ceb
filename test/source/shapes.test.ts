import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { plant } from '../../src/lab/source/shape/plant.ts';
import { alternatives } from '../../src/lab/source/shape/rewrite.ts';
import { checkExamples, loadShapes } from '../../src/lab/source/shape/shapes.ts';
import { findSites, type Site } from '../../src/lab/source/shape/sites.ts';
import { strykerSites } from '../../src/lab/source/shape/stryker.ts';
import { tempDir } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';

const shapes = await loadShapes([]);
const all = () => true;
const only = (id: string) => shapes.filter((shape) => shape.id === id);
const sitesIn = (code: string, id: string, path = 'a.ts') =>
  findSites(treeOf({ [path]: code }), all, only(id));
const textOf = (tree?: Tree, path = 'a.ts') => tree?.get(path)?.bytes.toString();
const planted = (code: string, id: string) => {
  const [site] = sitesIn(code, id);
  return textOf(plant(treeOf({ 'a.ts': code }), [site!]));
};
const fn = (...lines: string[]) =>
  `export async function f(a, b) {\n${lines.map((line) => line && `  ${line}`).join('\n')}\n}\n`;

describe('shapes', () => {
  test('each bundled file is a shape named after it, whose examples hold', () => {
    expect(shapes.map(({ id }) => `${id}.yaml`)).toEqual(
      readdirSync(packagePath('resources', 'shapes')).sort(),
    );
    shapes.forEach(checkExamples);
  });

  const OWN = `id: lost-trim
rule: { pattern: tidy($A) }
fix: $A
metadata: { family: text, summary: Mine., about: [tidy], examples: [{ before: return tidy(a);, after: return a; }] }
`;

  test("a user's shape replaces the bundled one with its id, and a missing folder is fine", async () => {
    const loaded = await loadShapes([join(tempDir(), 'none'), writeFiles(tempDir(), { 'mine.yml': OWN })]);
    expect(loaded.filter(({ id }) => id === 'lost-trim')).toMatchObject([{ summary: 'Mine.' }]);
    expect(loaded).toHaveLength(shapes.length);
  });

  test.each([
    ['fix: $A', 'fix: $B', 'captures no $B'],
    ['fix: $A\n', '', '`fix` is missing'],
    ['pattern: tidy($A)', 'pattern: tidy($A), kind: nonsense', 'ast-grep refuses the rule'],
    ['after: return a;', 'after: return b;', 'should give `return b;`, and gives `return a;`'],
    [', after: return a;', '', 'no example has an `after`'],
  ])('%j written as %j is refused', async (right, wrong, message) => {
    const loading = loadShapes([writeFiles(tempDir(), { 'mine.yaml': OWN.replace(right, () => wrong) })]);
    await expect(loading).rejects.toThrow(InputError);
    await expect(loading).rejects.toThrow(message);
    await expect(loading).rejects.toThrow('mine.yaml');
  });
});

describe('sites', () => {
  test.each([
    ['an argument', fn('return g(a.trim(), b);'), 'lost-trim', 'a.trim()'],
    ['the inside of an optional chain', fn('return a?.b.trim().length;'), 'lost-trim', 'a?.b.trim().length'],
    ['a callee', fn('return a.getUTCDay() + 1;'), 'local-getter', 'a.getUTCDay()'],
    ['an assignment target', fn('a[b - 1] = 2;'), 'lost-plus-one', 'b - 1'],
    ['a tagged template', fn('return sql`a >= ${b}`;'), 'sql-boundary-excluded', 'sql`a >= ${b}`'],
    ['a statement after no semicolon', fn('g()', 'await h()'), 'missing-await', '{\n  g()\n  await h()\n}'],
    ['a body with a directive', fn("'use server';", 'checkUser(a);'), 'lost-check', undefined],
    [
      'a body with super()',
      'class A extends B { constructor(a) { super(); checkUser(a); } }',
      'lost-check',
      undefined,
    ],
  ])('the range of a change in %s', (_, code, id, range) => {
    expect(sitesIn(code, id).map(({ start, end }) => code.slice(start, end))[0]).toBe(range);
  });

  test('vendored code has no site', () => {
    const code = fn('return Math.ceil(a / b);');
    expect(sitesIn(code, 'lost-last-page', 'public/a.js')).toHaveLength(1);
    expect(sitesIn(code, 'lost-last-page', 'public/vendor/a.js')).toEqual([]);
  });

  test('names are the locals that are surely set: those that are read, then the others', () => {
    const code = `import { lib } from 'lib';
const top = 1;
export function outer(given) {
  const early = 1;
  function inner(unread, { part }) {
    const local = 2;
    const helper = () => 3;
    return Math.ceil(lib + top + early + given + local + helper() + part + [1].map((own) => own + late));
    const late = 4;
  }
}`;
    expect(sitesIn(code, 'lost-last-page')).toMatchObject([
      { id: 'lost-last-page a.ts:8:17', function: 'inner', names: ['given', 'local', 'part', 'unread'] },
    ]);
  });

  test('any text before a site, a byte order mark and CRLF move nothing and are kept', () => {
    const noise = fc.string({ unit: fc.constantFrom('é', '😀', '中', 'a', ' ') });
    fc.assert(
      fc.property(noise, fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n'), (text, bom, eol) => {
        const file = (head: string, ...lines: string[]) =>
          (bom + head + fn(`g('${text}');`, ...lines, 'return a + b;')).replaceAll('\n', eol);
        const clean = file("import { bad } from './bad';\n\n", `if (a > b) throw bad('${text}');`);
        expect(planted(clean, 'lost-guard')).toBe(file(''));
        expect(planted(clean, 'boundary-included-above')).toBe(clean.replace('a > b', 'a >= b'));
      }),
      { seed: 6, numRuns: 20 },
    );
  });

  test('switching every site to clean code, or one to wrong code, does what that code does', () => {
    const body = `const list = [...new Set(a?.list ?? [])].sort((x, y) => x - y)
      if (b > 9) throw new Error('too many')
      list.filter((x) => x >= b && x < 8).forEach((x) => list.push(x + 1))
      const { name = 'none' } = a ?? {}
      return [list.slice(b, b + 2), a?.name?.trim().toLowerCase().length, name, 2 * Math.max(0, b - 3)]`;
    const code = `function f(a, b) {\n${body}\n}`;
    const sites = findSites(treeOf({ 'a.js': code }), all, shapes);
    expect(sites.length).toBeGreaterThan(14);
    const put = (site: Site, text: string) => code.slice(0, site.start) + text + code.slice(site.end);
    const switched = (site: Site, on: boolean) => {
      const clean = code.slice(site.start, site.end);
      return put(
        site,
        site.kind === 'block'
          ? `{ if (${on}) ${site.wrong} else ${clean} }`
          : `(${on} ? ${site.wrong} : ${clean})`,
      );
    };
    const others = sites.flatMap((site) =>
      alternatives(treeOf({ 'a.js': code }), site).map((tree) => textOf(tree, 'a.js')!),
    );
    expect(others).not.toContain(code);
    const given = fc.option(
      fc.record({ list: fc.array(fc.nat(12)), name: fc.constantFrom(' A ', undefined) }),
    );
    fc.assert(
      fc.property(given, fc.nat(11), (a, b) => {
        const run = (text: string) => {
          const f = new Function(`${text}; return f`)();
          try {
            return f(structuredClone(a), b);
          } catch (error) {
            return (error as Error).name;
          }
        };
        for (const text of new Set([...others, ...sites.map((site) => switched(site, false))]))
          expect(run(text), text).toEqual(run(code));
        for (const site of sites)
          expect(run(switched(site, true)), site.id).toEqual(run(put(site, site.wrong)));
      }),
      { seed: 6, numRuns: 25 },
    );
  });

  test('a site with nothing to rewrite still has an alternative', () => {
    const code = 'export const NAME = /^a$/;\n';
    const [site] = sitesIn(code, 'lost-anchor');
    expect(alternatives(treeOf({ 'a.ts': code }), site!).map((tree) => textOf(tree))).toEqual([
      'export const NAME = (void 0, /^a$/);\n',
    ]);
  });
});

describe('planting', () => {
  test.each([
    [
      'a destructured name',
      'dropped-time-zone',
      fn("const { tz = 'UTC', unit } = a;", 'return g(b, unit, tz);'),
      fn('const { unit } = a;', 'return g(b, unit);'),
    ],
    [
      'a constant and its comment',
      'lost-upper-clamp',
      `import 'x';\n\n// The most.\nconst MAX = 9;\n\n${fn('return Math.min(a + b, MAX);')}`,
      `import 'x';\n\n${fn('return a + b;')}`,
    ],
    [
      'a local function',
      'lost-filter',
      `${fn('return a.filter(ok) + b;')}\nfunction ok(x) {\n  return x;\n}\n`,
      fn('return a + b;'),
    ],
    [
      'an alias',
      'lost-trim',
      fn('const name = a.trim();', 'return { name, b };'),
      fn('return { name: a, b };'),
    ],
    [
      'a self-assignment',
      'lost-sort',
      fn('let c = a;', 'if (b) {', '  c = c.sort();', '}', '', 'return c + b;'),
      fn('return a + b;'),
    ],
    [
      'an empty finally',
      'lost-invalidation',
      fn('try {', '  return g(a, b);', '} finally {', '  cache.clear();', '}'),
      fn('return g(a, b);'),
    ],
    [
      'a chain that now fits',
      'lost-sort',
      fn('return a', '  .map(b)', '  .sort()', '  .join();'),
      fn('return a.map(b).join();'),
    ],
    [
      'the result of a write',
      'lost-not-found',
      fn('const done = await a.delete(b);', 'if (!done.count) return a.status(404);', 'return 1;'),
      fn('await a.delete(b);', 'return 1;'),
    ],
    [
      'a value read from the request',
      'orm-lost-where',
      fn("const { id } = a.req.valid('param');", 'return b.delete(a).where(id);'),
      fn('return b.delete(a);'),
    ],
    [
      'a variable set by a call',
      'dropped-time-zone',
      fn('const tz = check(a);', 'return g(b, tz);'),
      undefined,
    ],
    ['a parameter that is not the last', 'lost-lower-clamp', fn('return Math.max(b, a);'), undefined],
    [
      'a comment on what has gone',
      'lost-upper-clamp',
      `const MAX = 9;\n\n/** Up to MAX. */\n${fn('return Math.min(a + b, MAX);')}`,
      undefined,
    ],
  ])('with %s left over', (_, id, clean, buggy) => {
    expect(planted(clean, id)).toBe(buggy);
  });

  test('a last parameter goes from its callers too, unless a test is one', () => {
    const caller = (args: string) => `import { f } from './a.ts';\n\nexport const x = f(${args});\n`;
    const files = { 'a.ts': fn('return Math.min(a, b);'), 'b.ts': caller('1, 2') };
    const sites = sitesIn(files['a.ts'], 'lost-upper-clamp');
    const buggy = plant(treeOf(files), sites);
    expect(textOf(buggy)).toBe('export async function f(a) {\n  return a;\n}\n');
    expect(textOf(buggy, 'b.ts')).toBe(caller('1'));
    expect(plant(treeOf({ ...files, 'a.test.ts': caller('1, 2') }), sites)).toBeUndefined();
  });

  test('sites combine unless they overlap', () => {
    const tree = treeOf({ 'a.ts': fn('return [a.trim().toLowerCase(), b.trim()];') });
    const [first, second] = findSites(tree, all, only('lost-trim')) as [Site, Site];
    expect(textOf(plant(tree, [first, second]))).toBe(fn('return [a.toLowerCase(), b];'));
    expect(plant(tree, [first, ...findSites(tree, all, only('lost-case-folding'))])).toBeUndefined();
  });
});

describe("Stryker's report", () => {
  const code = fn("return 'é😀' + (a < b);");
  const tree = treeOf({ 'web/a.js': code });
  const location = { start: { line: 2, column: 19 }, end: { line: 2, column: 24 } };
  const mutant = (status: string, replacement: string) => ({
    mutatorName: 'Equality',
    status,
    replacement,
    location,
  });
  const report = (source: string, path = 'a.js') => {
    const mutants = [mutant('Survived', 'a <= b'), mutant('Killed', 'a >= b'), mutant('NoCoverage', 'a <')];
    return Buffer.from(JSON.stringify({ files: { [path]: { source, mutants } } }));
  };

  test('gives the missed mutants that parse', () => {
    const sites = strykerSites(tree, all, report(code), 'r.json');
    expect(sites).toMatchObject([{ shape: 'stryker-Equality', file: 'web/a.js', wrong: 'a <= b' }]);
  });

  test.each([
    [report(`\n${code}`), 'r.json was made from other text of a.js'],
    [report(code, 'z.js'), 'names no source file'],
    [Buffer.from('<html>'), 'is not a mutation testing report'],
  ])('is refused if it does not fit (%#)', (bytes, message) => {
    expect(() => strykerSites(tree, all, bytes, 'r.json')).toThrow(message);
  });
});
