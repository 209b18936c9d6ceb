import { describe, expect, test } from 'vitest';
import { findCleanCode } from '../../src/lab/core/patch/clean-code.ts';
import { findLeaks } from '../../src/lab/core/patch/leaks.ts';
import { makePatch } from '../../src/lab/core/patch/make.ts';
import { findTells } from '../../src/lab/core/patch/tells.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';

const JS = `import { localDay, utcDay } from './days.js';

// Counts by day.
export function countByDay(tasks, zone) {
  const perDay = new Map();
  for (const task of tasks) {
    const dayKey = localDay(task.doneAt, zone);
    perDay.set(dayKey, (perDay.get(dayKey) ?? 0) + 1);
  }
  return perDay;
}

export const listTasks = (req, zone) => {
  const { pageSize } = req.query;
  const firstRow = pageSize * req.query.page;
  return fetch(\`https://example.com/\${zone}?from=\${firstRow}\`, utcDay(), 'No tasks match your search');
};
`;
const PY = `from days import local_day, utc_day

def count_by_day(tasks, zone):
    """Counts by # day."""
    if tasks:
        first_day = utc_day(tasks[0])
    days = [local_day(task, zone) for task in tasks]
    return f"{first_day}: {days}"
`;
const BUGGY = JS.replace('localDay(task.doneAt, zone)', 'utcDay(task.doneAt)');

describe('findTells', () => {
  const tells = (path: string, text: string, from: string | RegExp, to: string) =>
    findTells(treeOf({ [path]: text }), treeOf({ [path]: text.replace(from, to) }));

  test.each<[string | RegExp, string, string[]]>([
    ['?? 0', '?? 1', []],
    ['example.com', 'example.org', []],
    ['No tasks', 'if (false) // No tasks', []],
    ['?? 0) + 1);', '?? 0)); // bug', ['a.ts:8 has a comment']],
    ['  return perDay', '  if (false) return;\n  return perDay', ['a.ts:10 has a condition']],
    ['return perDay', 'return perDay || true', ['a.ts:10 has a condition']],
    ['return perDay', 'return perDay.ok === true && zone', []],
    [
      'localDay(task.doneAt, zone)',
      'utcDay(task.zone)',
      ['a.ts:1 has the import localDay', 'a.ts:4 has the parameter zone'],
    ],
    ['${firstRow}', '0', ['a.ts:15 has the variable firstRow']],
    ['pageSize * ', '', ['a.ts:14 has the variable pageSize']],
    ['${zone}', 'zone', ['a.ts:13 has the parameter zone']],
    ['return perDay;', 'return perDay; ', ['a.ts:10 ends with a space']],
    ['  return perDay', '\treturn perDay', ['a.ts:10 is indented with a tab']],
    [/\n/g, '\r\n', ['a.ts:1 has a line end']],
    [/\n$/, '', ['a.ts:17 has lost the last newline']],
  ])('script: %s to %j', (from, to, expected) => {
    expect(tells('a.ts', JS, from, to)).toEqual(expected.map((each) => expect.stringContaining(each)));
  });

  test.each<[string, string, string[]]>([
    ['tasks[0]', 'tasks[1]', []],
    ['by # day', 'per # day', []],
    ['if tasks:', 'if tasks and False:  # off', ['a.py:5 has a comment', 'a.py:5 has a condition']],
    [
      'local_day(task, zone)',
      'utc_day(task)',
      ['a.py:1 has the import local_day', 'a.py:3 has the parameter zone'],
    ],
    ['{first_day}', 'first_day', ['a.py:6 has the variable first_day']],
  ])('Python: %s to %j', (from, to, expected) => {
    expect(tells('a.py', PY, from, to)).toEqual(expected.map((each) => expect.stringContaining(each)));
  });

  test('what was unused before is not the doing of the bug', () => {
    expect(tells('a.js', 'export function f(a, spare) { return a + 1; }\n', '+ 1', '+ 2')).toEqual([]);
  });
});

describe('a report that names the mechanism', () => {
  const IMPORT = 'function importAll(rows) {\n  save(rows);\n  cache.clear();\n}\n';
  const leaks = (text: string, { code = IMPORT, check = '' } = {}) =>
    findLeaks(text, {
      clean: treeOf({ 'a.js': code }),
      buggy: treeOf({ 'a.js': code.replace(/ {2}\w+\.clear.*\n/, '') }),
      checks: treeOf({ 'a.spec.ts': check }),
    });
  const CAUSE = 'Results are cached, and the cache is not emptied on import.';

  test('is a leak, however far from the change the file names it, and as code too', () => {
    const code = `const reports = makeCache();${'\n'.repeat(30)}${IMPORT.replace('cache', 'reports')}`;
    expect(leaks(CAUSE, { code })).toEqual(['names the cause ("cached")']);
    expect(leaks('The `cache` is not emptied.')).toEqual(['names the cause ("cache")']);
  });

  test('is none if the changed code has no such thing, the word is in a request, or users call it', () => {
    expect(leaks(CAUSE, { code: IMPORT.replace('cache', 'queue') })).toEqual([]);
    expect(leaks('I sent `GET /items?cache=1`, and the import was missing.')).toEqual([]);
    expect(leaks(CAUSE, { check: "await request.get('/cache');" })).toEqual([]);
  });
});

describe('findLeaks', () => {
  const buggy = BUGGY.replace('pageSize * ', 'pageSize + ').replace('your search', 'this search');
  const leaks = (text: string, { readme = '', check = '' } = {}) =>
    findLeaks(text, {
      clean: treeOf({ 'src/report.js': JS, 'README.md': readme }),
      buggy: treeOf({ 'src/report.js': buggy, 'README.md': readme }),
      checks: treeOf({ 'a.spec.ts': check }),
    });

  test.each([
    ['See src\\report.js.', 'names the changed file src/report.js'],
    ['It is in report.js:7', 'names the changed file src/report.js'],
    ['`countByDay()` is wrong', 'names countByDay from the changed code'],
    ['listTasks skips some', 'names listTasks from the changed code'],
    ['The firstRow is off', 'names firstRow from the changed code'],
    ['const dayKey=utcDay( task.doneAt )', 'quotes the changed line `const dayKey = utcDay(task.doneAt)`'],
  ])('%s', (text, leak) => {
    expect(leaks(text)).toEqual([leak]);
  });

  test.each([
    'The report counts tasks in the wrong zone, per day.',
    'GET /api/report.json and /api/countByDay?dayKey=1 give {"firstRow": 2}',
    'With a pageSize of 10, doneAt is wrong.',
    'It says "No tasks match this search".',
    'perDay is declared, but on no changed line; my-report.js is another file.',
  ])('no alarm: %s', (text) => {
    expect(leaks(text)).toEqual([]);
  });

  test('names in the docs or the checks are public', () => {
    expect(leaks('countByDay, dayKey', { readme: 'Call `countByDay`.', check: 'body.dayKey' })).toEqual([]);
    expect(leaks('/report.js is stale', { check: "request.get('/report.js')" })).toEqual([]);
  });

  test('Python names', () => {
    const [clean, changed] = [treeOf({ 'a.py': PY }), treeOf({ 'a.py': PY.replace('[0]', '[1]') })];
    expect(
      findLeaks('count_by_day and first_day', { clean, buggy: changed, checks: treeOf({}) }),
    ).toHaveLength(2);
  });
});

describe('findCleanCode', () => {
  const scan = (others: Record<string, string | Buffer>, buggy = BUGGY) =>
    findCleanCode(treeOf({ 'src/a.js': JS, ...others }), treeOf({ 'src/a.js': buggy, ...others }), (path) =>
      path.startsWith('src/'),
    );
  const map = JSON.stringify({ version: 3, sourcesContent: [JS] });

  test.each([
    ['src/twin.js', JS.replaceAll('\n', '\r\n')],
    ['src/a.js.orig', `${JS}// older\n`],
    ['src/a.js~', `${JS}// older\n`],
    ['build/app.js', `start();${JS.replace(/\n */g, '')}`],
    ['src/app.js.map', map],
    [
      'out/app.js',
      `//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}\n`,
    ],
  ])('refuses %s', (path, text) => {
    expect(scan({ [path]: text })).toEqual({ refusals: [expect.stringContaining(path)], warnings: [] });
  });

  test('refuses a patch in either direction', async () => {
    const [clean, buggy] = [treeOf({ 'src/a.js': JS }), treeOf({ 'src/a.js': BUGGY })];
    const patches = { 'bug.patch': await makePatch(clean, buggy), 'fix.diff': await makePatch(buggy, clean) };
    expect(scan(patches).refusals).toHaveLength(2);
  });

  test('warns of a doc that quotes a changed line', () => {
    expect(scan({ 'docs/days.md': 'We use `const dayKey = localDay(task.doneAt, zone)`.' })).toEqual({
      refusals: [],
      warnings: [expect.stringContaining('docs/days.md quotes')],
    });
  });

  test('siblings, tests and a build of the buggy code are fine', () => {
    const fine = { refusals: [], warnings: [] };
    const line = 'const dayKey = localDay(task.doneAt, zone);\n';
    expect(scan({ 'src/b.js': `${JS}more();\n`, 'test/a.js': line })).toEqual(fine);
    expect(scan({ 'dist/a.js': `start();${BUGGY}` })).toEqual(fine);
    expect(scan({ 'dist/a.js': `start();${JS}more();\n` }, `${JS}more();\n`)).toEqual(fine);
  });
});
