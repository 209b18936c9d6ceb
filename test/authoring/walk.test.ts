import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { unsteadyCode } from '../../src/lab/authoring/walk/admissions.ts';
import { blindSpotsNear } from '../../src/lab/authoring/walk/blind-spots.ts';
import { appendEntries, readEntries } from '../../src/lab/core/store/journal.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { switched } from '../../src/lab/engine/mutants/switches.ts';
import { findHost } from '../../src/lab/source/host/registry.ts';
import { plant } from '../../src/lab/source/shape/plant.ts';
import { loadShapes } from '../../src/lab/source/shape/shapes.ts';
import { findSites } from '../../src/lab/source/shape/sites.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { git } from '../support/exports.ts';
import { caseFile, CLEAN, hostFiles, suiteFile, writeFiles, writeTinyCase } from '../support/fixtures.ts';

test('a switch does what its planted bug does, and nothing while it is off', async () => {
  // No semicolons, a line that begins with a site, and sites inside sites.
  const code = `function page(items, query, size) {
  const words = []
  items.filter((item) => item.length > 1).forEach((item) => words.push(item))
  if (!query) return words
  const wanted = query.trim().toLowerCase()
  return words.filter((word) => word.includes(wanted)).sort().slice(0, Math.min(size ?? 2, 3))
}
`;
  const tree = treeOf({ 'a.js': code });
  const sites = findSites(tree, () => true, await loadShapes([])).filter((site) => plant(tree, [site]));
  expect(sites.length).toBeGreaterThan(5);
  const load = (from, on?) =>
    runInNewContext(`${from.get('a.js').bytes}; page`, { process: { bugwalk: (site) => site === on } });
  const outcome = (page, args) => {
    try {
      return JSON.stringify(page(...args));
    } catch {
      return 'throws';
    }
  };
  const pairs = [
    [load(switched(tree, sites)), load(tree)],
    ...sites.map((site, on) => [load(switched(tree, sites), on), load(plant(tree, [site]))]),
  ];
  const word = fc.string({ unit: fc.constantFrom('a', 'A', 'b', ' '), maxLength: 3 });
  fc.assert(
    fc.property(fc.array(word), word, fc.option(fc.nat(5)), (...args) => {
      for (const [bySwitch, planted] of pairs) expect(outcome(bySwitch, args)).toBe(outcome(planted, args));
    }),
    { seed: 6 },
  );
});

test('a walk lists the blind spots, and a later one takes them and its cases over, after a harvest too', async () => {
  const lab = workspace();
  const trims = "test('trims', async () => assert.deepEqual(await find('%20app'), ['apple']));";
  const app = writeFiles(tempDir(), hostFiles({ 'test/items.test.js': suiteFile(trims) }));
  const args = ['walk', app, '--count', '0', '--only', 'src/search.js', '--jobs', '1'];
  const { json, code } = await lab.run(args);
  expect([code, json.outcome, json.cases]).toEqual([0, 'complete', []]);
  expect(json.traffic).toMatchObject({ recorded: 4, replayed: 4 });
  expect(json.blindSpots).toContainEqual({
    file: 'src/search.js',
    line: 2,
    shape: 'lost-case-folding',
    covered: true,
  });
  expect(json.candidates).toContainEqual(
    expect.objectContaining({
      shape: 'lost-trim',
      dropped: 'caught',
      detail: expect.stringContaining('trims'),
    }),
  );

  const again = await lab.run(args);
  expect(again.stderr).toContain(`An earlier walk has screened 3 sites`);
  expect(again.json.blindSpots).toEqual(json.blindSpots);

  const opened = await openLab(lab.home);
  const near = async (text) =>
    (await blindSpotsNear(opened, await findHost(opened, app), text)).map(({ shape }) => shape);
  expect((await near('Letter case matters in a search'))[0]).toBe('lost-case-folding');
  expect(await near('Invoices are rounded wrongly')).toEqual([]);

  // The walk is given a case, as an admission would. Then a harvest adds a shape, and with it a site.
  const { out } = (await readEntries(opened, json.job)).find(({ type }) => type === 'walk_planned');
  const dir = writeFiles(join(out, 'capitals'), { 'case.yaml': caseFile() });
  const made = {
    ...json.candidates.find(({ shape }) => shape === 'lost-case-folding'),
    stage: 'qualified',
    dir,
  };
  await appendEntries(opened, json.job, [
    { type: 'candidates', candidates: [made], seq: 1e6, at: Date.now() },
  ]);
  await opened.close();
  const clone = tempDir();
  git(clone, 'init', '-q');
  for (const method of ['normalize', 'trim']) {
    writeFiles(clone, { 'a.js': `export const clean = (text) => text.${method}();\n` });
    git(clone, 'add', '-A');
    git(clone, 'commit', '-qm', 'Fix the cleaning');
  }
  expect((await lab.run(['harvest', clone])).json.shapes).toHaveLength(1);
  const resumed = await lab.run(args);
  expect(resumed.json.funnel.sites).toBe(json.funnel.sites + 1);
  expect(resumed.json.cases).toEqual([{ dir, shape: 'lost-case-folding' }]);
  expect(resumed.stderr).toContain(`An earlier walk has screened 3 sites`);
});

test("`--stryker` adds a report's survivors, and the suite is asked again", { tags: 'long' }, async () => {
  const mutant = (replacement, start, end) => ({
    mutatorName: 'MethodExpression',
    status: 'Survived',
    replacement,
    location: { start: { line: 3, column: start }, end: { line: 3, column: end } },
  });
  const mutants = [mutant('!item.includes(wanted)', 33, 54), mutant('item.startsWith(wanted)', 33, 54)];
  const dir = writeFiles(tempDir(), {
    'report.json': JSON.stringify({ files: { 'src/search.js': { source: CLEAN, mutants } } }),
  });
  const app = writeFiles(tempDir(), hostFiles());
  const { json } = await workspace().run([
    'walk',
    app,
    '--count',
    '0',
    '--only',
    'src/search.js',
    '--stryker',
    join(dir, 'report.json'),
  ]);
  const own = json.candidates.filter(({ shape }) => shape === 'stryker-MethodExpression');
  expect(own.map(({ stage, dropped }) => dropped ?? stage)).toEqual(['caught', 'survived']);
});

test.each([
  [
    'a control that writes, on a right fix',
    'fixed 1',
    'writes',
    'failed',
    'checks_fail_without_bug',
    'right',
  ],
  ['a control that writes, with the bug', 'buggy 1', 'writes', 'failed', 'control_fails', 'buggy'],
  ['a witness, on a right fix', 'fixed 1', 'witness', 'failed', 'checks_fail_without_bug', undefined],
  ['a witness that passes with the bug', 'buggy 1', 'witness', 'passed', 'control_fails', undefined],
  ['a control that only reads', 'buggy 1', 'reads', 'failed', 'control_fails', undefined],
  ['the suite', 'buggy 1', 'writes', 'failed', 'suite_catches_bug', undefined],
])(
  'a second admission is only for unsteady controls that write: %s',
  (_, copy, check, outcome, code, again) => {
    const checks = ['witness', 'writes', 'reads'].map((id) => ({ id, title: id, detects: id === 'witness' }));
    const results = [
      { copy: 'buggy 1', id: 'witness', outcome: 'failed' },
      { copy: 'buggy 1', id: 'writes', outcome: 'failed' },
      { copy, id: check, outcome },
    ];
    const ran = ['buggy', 'fixed'].map((state) => ({
      spec: { id: `${state} 1`, state },
      rounds: [results.filter((result) => result.copy === `${state} 1`)],
    }));
    expect(unsteadyCode(['writes'], { result: { reasons: [{ code }] }, checks, ran })).toBe(again);
  },
);

test('an app with no site gets the funnel and the reason, and bad input names its cause', async () => {
  const lab = workspace();
  const app = writeFiles(tempDir(), hostFiles({ 'src/plain.js': 'export const one = 1;\n' }));
  const none = await lab.run(['walk', app, '--only', 'src/plain.js']);
  expect(none).toMatchObject({
    code: 0,
    json: { outcome: 'exhausted', funnel: { sites: 0 }, reason: expect.stringContaining('No shape matches') },
  });
  const bad = await lab.run(['walk', app, '--only', 'lib/**']);
  expect(bad).toMatchObject({ code: 2, json: { error: expect.stringContaining('--only matches no file') } });
});

test(
  'a case with `plant:` and no probes qualifies and exports, and its folder gains no code',
  { tags: 'long' },
  async () => {
    const lab = workspace();
    const tiny = writeTinyCase(tempDir(), {
      case: {
        'case.yaml': caseFile({ plant: { shape: 'lost-case-folding', file: 'src/search.js' } }),
        ...Object.fromEntries(
          ['bug', 'probes/partial', 'probes/stub', 'probes/alternative'].map((name) => [
            `${name}.patch`,
            undefined,
          ]),
        ),
      },
    });
    const admitted = await lab.run(['qualify', tiny.case]);
    expect(admitted.json, admitted.stderr).toMatchObject({ verdict: 'qualified' });
    expect(admitted.json.copies.map(({ id }) => id)).toEqual(
      expect.arrayContaining(['partial-lab', 'stub-lab', 'alternative-lab']),
    );
    expect(readdirSync(tiny.case).sort()).toEqual(['case.yaml', 'checks', 'report.md']);
    const out = join(tempDir(), 'export');
    await lab.run(['export', tiny.case, '--out', out]);
    expect((await workspace().run(['verify', out])).json.ok).toBe(true);
  },
);

test('`probes` writes only what a case lacks, and says when it cannot', async () => {
  const lab = workspace();
  const tiny = writeTinyCase(tempDir(), { case: { 'probes/stub.patch': undefined } });
  const made = await lab.run(['probes', tiny.case]);
  expect(made.json).toEqual({ files: [join(tiny.case, 'probes/stub-lab.patch')], reasons: [] });
  expect(readFileSync(made.json.files[0], 'utf8')).toContain('query !== "PEAR"');

  const detects = [{ check: 'finds capitals', fails_with: 'matches in any case' }];
  writeFiles(tiny.case, { 'case.yaml': caseFile({ detects }) });
  rmSync(made.json.files[0]);
  expect(codes(await lab.run(['probes', tiny.case]))).toEqual(['probe_missing']);
  expect(existsSync(made.json.files[0])).toBe(false);
});
