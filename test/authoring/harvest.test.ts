import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { roundTrip, sitesUndoingFix } from '../../src/lab/authoring/harvest/confirm.ts';
import { proposeShape } from '../../src/lab/authoring/harvest/propose.ts';
import { loadShapes } from '../../src/lab/source/shape/shapes.ts';
import { parse } from '../../src/lab/source/shape/syntax.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { git } from '../support/exports.ts';
import { hostFiles, search, writeFiles } from '../support/fixtures.ts';

const MIT = 'MIT License\n\nPermission is hereby granted, free of charge, to any person obtaining a copy\n';
const fn = (body) => `export function secretName(order, zone) {\n  ${body}\n}\n`;

/** Each commit is its message and its files. Returns the clone, and each message's commit. */
function repository(commits) {
  const dir = tempDir();
  git(dir, 'init', '-q');
  git(dir, 'remote', 'add', 'origin', 'https://jane:hunter2@forge.test/acme/shop.git');
  const ids = commits.map(([message, files]) => {
    writeFiles(dir, files);
    git(dir, 'add', '-A');
    git(dir, 'commit', '-qm', message);
    return [message, git(dir, 'rev-parse', 'HEAD').trim()];
  });
  return { dir, id: Object.fromEntries(ids) };
}

const { dir, id } = repository([
  [
    'Start',
    {
      'package.json': '{ "license": "ISC" }',
      'src/día.js': fn('return startOfDay(order.at);'),
      'src/b.js': fn('return startOfDay(order.at);'),
      'src/c.js': fn('return endOfDay(order.at);'),
      'src/d.ts': fn('return order.code.trim();'),
      'src/e.js': fn('return order.total;'),
      'test/a.test.js': fn('return startOfDay(order.at);'),
    },
  ],
  [
    'Fix the day',
    {
      'src/día.js': fn('// Local.\n  return startOfDay(\n    order.at,\n    zone,\n  );').replaceAll(
        '\n',
        '\r\n',
      ),
    },
  ],
  ['Support zones', { 'src/b.js': fn('return startOfDay(order.at, zone);'), LICENSE: MIT }],
  ['Fix the end', { 'src/c.js': fn('return startOfWeek(order.due, zone);') }],
  ['Fix a test', { 'test/a.test.js': fn('return startOfDay(order.at, zone);') }],
  ['Fix codes', { 'src/d.ts': fn("return order.code.trim().split('').join('');") }],
  ['Fix the total', { 'src/e.js': fn('return order.subtotal;') }],
  ['Fix more', { 'src/e.js': fn('return order.subtotal.toLocaleUpperCase().at(0);') }],
]);

test('fixes of known shapes are confirmed with commit and licence, and small ones give shapes', async () => {
  const lab = workspace();
  const { json } = await lab.run(['harvest', dir]);
  const source = { repository: 'forge.test/acme/shop', commit: id['Fix the day'], licence: 'ISC' };
  expect(json.confirmed).toEqual([
    { ...source, shape: 'dropped-time-zone', subject: 'Fix the day', file: 'src/día.js', line: 5 },
  ]);
  expect(json.funnel).toEqual({ commits: 8, fixes: 5, small: 5, confirmed: 1, proposed: 2, kept: 2 });
  const text = readFileSync(json.shapes[0].file, 'utf8');
  expect(parseYaml(text)).toMatchObject({
    rule: { pattern: "$A.split('').join('')" },
    fix: '$A',
    metadata: { source: { commit: id['Fix codes'], licence: 'MIT' } },
  });
  expect(text).not.toMatch(/order|secretName|hunter2/);

  expect({ ...(await lab.run(['harvest', dir])).json, job: json.job }).toEqual(json);
  const { shapes } = (await lab.run(['shapes'])).json;
  expect(shapes.find((shape) => shape.id === 'dropped-time-zone').sources).toEqual([
    { shape: 'dropped-time-zone', ...source },
  ]);
});

test(
  'a harvested shape goes into a walk on another host, and the case says where it came from',
  { tags: 'long' },
  async () => {
    const real = repository([
      ['Start', { LICENSE: MIT, 'a.js': fn('return order.name;') }],
      ['Fix padded names', { 'a.js': fn('return String(order.name).trimStart();') }],
    ]);
    const lab = workspace();
    const [shape] = (await lab.run(['harvest', real.dir])).json.shapes;
    const app = writeFiles(tempDir(), hostFiles({ 'src/search.js': search('String(query).trimStart()') }));
    const out = tempDir();
    const traffic = writeFiles(tempDir(), {
      calls: "curl 'localhost/items?q=pear'\ncurl 'localhost/items?q=plum'",
    });
    const { json } = await lab.run([
      'walk',
      app,
      '--count',
      '1',
      '--only',
      'src/search.js',
      '--out',
      out,
      '--traffic',
      join(traffic, 'calls'),
    ]);
    expect(json.cases, JSON.stringify(json.candidates)).toMatchObject([{ shape: shape.id }]);
    expect(parseYaml(readFileSync(join(out, readdirSync(out)[0], 'case.yaml'), 'utf8')).pattern_from).toEqual(
      [
        {
          shape: shape.id,
          repository: 'forge.test/acme/shop',
          commit: real.id['Fix padded names'],
          licence: 'MIT',
        },
      ],
    );
  },
);

test('a rule is kept only if it turns all of the fix back', async () => {
  const shape = (await loadShapes([])).find(({ id }) => id === 'lost-trim');
  const pair = (before) => ({
    buggy: parse('a.js', fn(before)),
    fixed: parse('a.js', fn('const name = order.name.trim();\n  return save(name, order.id, zone, 2);')),
  });
  const undone = 'const name = order.name;\n  return save(name, order.id, zone, 2);';
  expect(roundTrip(pair(undone), shape)).toMatchObject({ line: 2 });
  expect(sitesUndoingFix(pair(undone.replace('2', '3')), [shape])).toHaveLength(1);
  expect(roundTrip(pair(undone.replace('2', '3')), shape)).toBeUndefined();
});

test.each([
  ['a.b.c', 'a.b?.c', '$A?.$B', '$A.$B'],
  ['Number(row.n) + 1', 'Number(row.n) - 1', '$A - 1', '$A + 1'],
  ['load(id)', 'await load(id)', 'await $A', '$A'],
  ['load(id)', 'fetchAll(id)'],
  ["label('Total')", "label('Sum')"],
  ['rows.slice(0, 20)', 'rows.slice(0, 50)'],
])('%s, fixed as %s', (before, after, pattern, fix) => {
  const [buggy, fixed] = [before, after].map((code) =>
    parse('a.js', `async function f() { use(x, ${code}); }`),
  );
  expect(proposeShape({ buggy, fixed })).toEqual(pattern && { pattern, fix });
});

test('a partial or shallow clone is read offline, and what is no clone is refused', async () => {
  git(dir, 'config', 'uploadpack.allowFilter', 'true');
  const lab = workspace();
  const clone = async (flag) => {
    const target = join(tempDir(), 'clone');
    git(dir, 'clone', '-q', flag, pathToFileURL(dir).href, target);
    return (await lab.run(['harvest', target])).json;
  };
  expect(await clone('--filter=blob:none')).toMatchObject({
    repository: 'clone',
    confirmed: [],
    warnings: [expect.stringContaining('lacks some old files')],
  });
  expect((await clone('--depth=1')).warnings).toEqual([expect.stringContaining('shallow')]);
  expect((await lab.run(['harvest', tempDir()])).json.error).toContain('no history');
  expect((await lab.run(['harvest', 'acme/shop'])).json.error).toContain('local clone');
});
