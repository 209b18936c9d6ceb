import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findModel } from '../../src/lab/agents/model/model.ts';
import { readLedger } from '../../src/lab/agents/ledger/report.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { findIntent } from '../../src/lab/authoring/walk/intent/intent.ts';
import { modelReader } from '../../src/lab/authoring/walk/intent/model-reader.ts';
import { bugContributionKey, contributionsTo } from '../../src/lab/core/store/contributions.ts';
import { treeId, treeOf } from '../../src/lab/core/tree/tree.ts';
import { certifiedIntent } from '../../src/lab/proof/export/intent.ts';
import { GitHistory } from '../../src/lab/source/history/git-history.ts';
import { scopeOf } from '../../src/lab/source/host/scope.ts';
import { stepOf } from '../../src/lab/source/traffic/script.ts';
import { tempDir } from '../support/cli.ts';
import { answer } from '../support/evidence.ts';
import { writeFiles } from '../support/fixtures.ts';
import { git } from '../support/exports.ts';
import { withVendors } from '../support/vendors.ts';

const README = readFileSync(join(import.meta.dirname, '../../resources/hosts/task-report/README.md'));
const CODE = 'export function clean(text) {\n  return text.trim();\n}\n';
const value = (name) => ({ kind: 'value', path: [name] });
const STATUS = { kind: 'status' };

/** The bug turns `right` in src/a.js into `wrong`. */
async function intent(url, view, { files = { 'README.md': README }, about = [], input, ...given } = {}) {
  const { code = CODE, right = 'text.trim()', wrong = 'text', values = [1, 2], ...sources } = given;
  const start = code.indexOf(right);
  const site = { file: 'src/a.js', line: 2, start, end: start + right.length, wrong };
  const witness = {
    script: [stepOf('GET', url)],
    expected: [{ view, right: values[0] }],
    bug: { wrong: values[1] },
  };
  const host = { tree: treeOf({ 'src/a.js': code, ...files }), scope: scopeOf({ source: ['src/**'] }) };
  const { because, rule } = await findIntent(
    { site, witnesses: [witness], about, input },
    { host, ...sources },
  );
  return { because, rule, certified: certifiedIntent({ expected_because: because }, false) };
}

describe('the docs', () => {
  test('settle it where a line has the input and the topic', async () => {
    expect(
      await intent('/api/reports/tags?limit=-2', value('items'), { about: ['range'], input: 'limit' }),
    ).toMatchObject({
      certified: 'documented',
      rule: { text: expect.stringContaining('the range 1 to 50') },
    });
  });

  test.each([
    ['/api/reports/summary?project=1', 'medianHoursToComplete', ['round']],
    ['/api/tasks?pageSize=5', 'hasMore', ['before', 'inclu']],
  ])('of %s are quoted on %s, and leave the decision open without the topic', async (url, name, about) => {
    expect(await intent(url, value(name), { about })).toMatchObject({
      certified: 'unconfirmed',
      because: expect.stringContaining(`\`${name}\``),
    });
  });

  test('are not quoted for a topic or a common word alone', async () => {
    expect((await intent('/api/tasks', value('colour'), { about: ['round'] })).because).not.toContain(
      'README',
    );
  });

  test('of another route are not quoted, though they have the input and the topic', async () => {
    const { because } = await intent('/api/tasks?limit=-2', value('items'), {
      about: ['range'],
      input: 'limit',
    });
    expect(because).not.toContain('the range 1 to 50');
  });
});

describe('with no docs', () => {
  const trim = { files: {}, about: ['trim', 'spaces'], input: 'name' };
  const GUARD = "if (a < 0) throw new Error('A count cannot be negative');";
  const refusal = { files: {}, values: [400, 200] };

  test.each([
    ['a crash', STATUS, { values: [200, 500] }, 'crash', 'the app fails with 500'],
    [
      'a comment',
      value('a'),
      { ...trim, code: `/** Drops the spaces. */\n${CODE}` },
      'documented',
      'src/a.js:1 says so: "Drops the spaces."',
    ],
    [
      'a title',
      value('a'),
      { ...trim, files: { 'test/a.test.js': "\nit('trims the name', f);" } },
      'documented',
      'test/a.test.js:2',
    ],
    [
      'a guard',
      STATUS,
      { ...refusal, code: GUARD, right: GUARD, wrong: '' },
      'documented',
      'A count cannot be negative',
    ],
    ['a schema', STATUS, { ...refusal, isAtLoad: true }, 'documented', 'The schema at src/a.js:2'],
    [
      'a type',
      value('age'),
      { files: { 'src/t.ts': 'interface A {\n  age: number;\n}' }, values: [1, '1'] },
      'documented',
      'as a number',
    ],
    [
      'a comment on something else',
      value('a'),
      { ...trim, code: `// For names.\n${CODE}` },
      'unconfirmed',
      'decide',
    ],
    [
      'a comment with a common word',
      value('a'),
      { files: {}, about: ['from', 'to'], code: `// Adds to the total.\n${CODE}` },
      'unconfirmed',
      'decide',
    ],
    [
      'docs that only name the input',
      value('a'),
      { files: { 'README.md': 'Takes `limit`.' }, about: ['limit'], input: 'limit' },
      'unconfirmed',
      'decide',
    ],
    [
      'a title of another route',
      value('a'),
      { ...trim, files: { 'test/b.test.js': "it('trims the name', () => get('/b'));" } },
      'unconfirmed',
      'decide',
    ],
    [
      'a title with no topic',
      value('a'),
      { ...trim, files: { 'test/a.test.js': "it('keeps the name', f);" } },
      'unconfirmed',
      'decide',
    ],
    [
      'an optional type',
      value('age'),
      { files: { 'src/t.ts': 'interface A {\n  age?: number;\n}' }, values: [1, undefined] },
      'unconfirmed',
      'decide',
    ],
    [
      'a schema that only becomes stricter',
      STATUS,
      { files: {}, values: [200, 400], isAtLoad: true },
      'unconfirmed',
      'decide',
    ],
  ])('%s', async (_, view, options, certified, words) => {
    expect(await intent('/a?name=b', view, options)).toMatchObject({
      certified,
      because: expect.stringContaining(words),
    });
  });

  test.each([
    ['Fix padded names', CODE.replace('.trim()', ''), 'history'],
    ['Tidy up', CODE.replace('.trim()', ''), 'unconfirmed'],
    ['Fix the name', CODE.replace('text.trim()', 'text.trimEnd()'), 'unconfirmed'],
    ['Fix everything', 'export {};\n', 'unconfirmed'],
  ])('the commit "%s" gives its intent by what it replaced', async (message, before, certified) => {
    const dir = tempDir();
    git(dir, 'init', '-q');
    for (const [text, subject] of [
      [before, 'Start'],
      [CODE, message],
    ]) {
      writeFiles(dir, { 'src/a.js': text });
      git(dir, 'add', '-A');
      git(dir, 'commit', '-qm', subject);
    }
    const history = await GitHistory.open(dir);
    expect(await intent('/a', value('a'), { files: {}, history })).toMatchObject({ certified });
  });
});

test('a model may cite a passage or none, and its questions share one budget', async () => {
  const replies = [answer({ reason: 'It says so.', passage: 1 }), answer({ reason: 'No.', passage: 0 })];
  const { home, provider } = await withVendors([...replies, ...replies]);
  const lab = await openLab(home);
  onTestFinished(() => lab.close());
  const warnings = [];
  const bench = { job: { warn: (text) => warnings.push(text) }, host: { id: 'h', file: { name: 'a' } } };
  const buggy = treeOf({ 'a.js': '' });
  const ask = (readerFor) =>
    intent('/api/reports/summary', value('medianHoursToComplete'), {
      read: readerFor(buggy, 'It is 2, not 1.'),
    });

  const model = await findModel(lab, 'small');
  const readerFor = modelReader(lab, bench, model, { budgetUsd: 1 });
  expect(await ask(readerFor)).toMatchObject({
    certified: 'documented',
    because: expect.stringMatching(/as small reads it: .*nearest tenth/),
  });
  expect((await ask(readerFor)).certified).toBe('unconfirmed');
  expect((await readLedger(lab)).calls).toBe(2);
  expect(await contributionsTo(lab, bugContributionKey('h', treeId(buggy)))).toHaveLength(2);

  // This budget holds one call's reservation, and not the first call's cost beside it.
  const [{ reserved }] = await lab.db.query('SELECT max(reserved) AS reserved FROM ledger_entries');
  const capped = modelReader(lab, bench, model, { budgetUsd: reserved / 1e6 });
  expect([(await ask(capped)).certified, (await ask(capped)).certified]).toEqual([
    'documented',
    'unconfirmed',
  ]);
  expect([provider.requests.length, warnings]).toEqual([3, [expect.stringContaining('stays unconfirmed')]]);
});
