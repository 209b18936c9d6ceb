import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeIntent } from '../../src/lab/authoring/walk/intent.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { stepOf } from '../../src/lab/source/traffic/script.ts';

const docs = treeOf({
  'README.md': readFileSync(join(import.meta.dirname, '../../resources/hosts/task-report/README.md')),
});
const intent = (url, view, about, wrong = 2) =>
  describeIntent(
    [{ script: [stepOf('GET', url)], expected: [{ view, right: 1 }], bug: { wrong } }],
    about,
    docs,
  );
const value = (name) => ({ kind: 'value', path: [name] });

test.each([
  ['/api/reports/summary?project=1', 'medianHoursToComplete', ['round'], '`medianHoursToComplete`'],
  ['/api/tasks?pageSize=5', 'hasMore', ['before', 'inclu'], '`hasMore`'],
  ['/api/reports/tags?limit=-2', 'items', ['range'], 'the range 1 to 50'],
])('%s quotes the line on %s, and leaves the decision open', (url, name, about, quoted) => {
  const text = intent(url, value(name), about);
  expect(text).toMatch(/^Intent unconfirmed/);
  expect(text).toContain(quoted);
});

test('a line that shares only a topic or a common word is not quoted', () => {
  expect(intent('/api/tasks', value('colour'), ['round'])).not.toContain('README');
});

test('a crash confirms that clean code is right', () => {
  expect(intent('/api/tasks', { kind: 'status' }, [], 500)).toMatch(
    /^With the change, the app fails with 500/,
  );
});
