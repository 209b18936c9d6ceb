// The files stage, and cases that never reach a copy.
import { expect, test } from 'vitest';
import { BUGGY, caseFile, CLEAN, DETECTS, diff, fixTo, RIGHT_FIX, suiteFile } from '../support/fixtures.ts';
import { expectVerdict, qualifier } from '../support/qualify.ts';

const lab = qualifier();

test('patch_does_not_apply, for a fix and a probe alike', async () => {
  const stale = diff(CLEAN.replace('trim', 'trimEnd'), BUGGY);
  const ended = await lab.admit({ case: { 'fix.patch': stale, 'probes/stub.patch': stale } });
  const text = expectVerdict(ended, 'invalid', 'patch_does_not_apply', 'patch_does_not_apply');
  expect(text).toMatch(/^fix\.patch: [^]*\nprobes\/stub\.patch: /);
  expect(ended.json.copies).toEqual([]);
});

test('out_of_scope: a test beside the code, a test folder, a file outside `source`', async () => {
  const edit = (path: string, text: string) => diff(text, `${text}// edited\n`, path);
  const ended = await lab.admit({
    host: { 'src/search.test.js': '// beside the code\n', 'tool.js': '// outside\n' },
    case: {
      'fix.patch': RIGHT_FIX + edit('src/search.test.js', '// beside the code\n'),
      'probes/partial.patch': fixTo('query') + edit('test/items.test.js', suiteFile()),
      'probes/stub.patch': edit('tool.js', '// outside\n'),
    },
  });
  const text = expectVerdict(ended, 'rejected', 'out_of_scope', 'out_of_scope', 'out_of_scope');
  expect(text).toMatch(/src\/search\.test\.js[^]*test\/items\.test\.js[^]*tool\.js/);
});

test('no_control', async () => {
  const detects = [...DETECTS, { check: 'keeps what is added', fails_with: 'kiwi' }];
  expectVerdict(await lab.quick({ case: { 'case.yaml': caseFile({ detects }) } }), 'rejected', 'no_control');
});

test("probe_missing: a kind is absent, or a probe's tree is another state's", async () => {
  const ended = await lab.admit({
    case: {
      'probes/stub.patch': undefined,
      'probes/partial.patch': fixTo('query'),
      'probes/overreach.patch': fixTo('query'),
      'probes/alternative.patch': RIGHT_FIX,
    },
  });
  const text = expectVerdict(ended, 'incomplete', 'probe_missing', 'probe_missing', 'probe_missing');
  expect(text).toContain('alternative.patch gives the same tree as the clean code');
  expect(text).toContain('overreach.patch gives the same tree as probes/partial.patch');
  expect(text).toContain('no probes/stub*.patch');
});

test.each([
  ['`detects` names no check', { 'case.yaml': caseFile({ detects: [{ check: 'finds', fails_with: 'x' }] }) }],
  ['a file of checks does not load', { 'checks/more.spec.ts': "import './absent.ts';" }],
])('test_not_run: %s', async (_, files) => {
  expectVerdict(await lab.quick({ case: files }), 'invalid', 'test_not_run');
});

test.each([
  ['detects', []],
  ['fails_with', [{ check: 'finds capitals', fails_with: ' ' }]],
])('an empty `%s` is a malformed file', async (field, detects) => {
  const dir = lab.write({ case: { 'case.yaml': caseFile({ detects }) } });
  const { code, stderr } = await lab.start(['qualify', dir]).done;
  expect(code).toBe(2);
  expect(stderr).toMatch(new RegExp(`case\\.yaml:\\d+.*${field}`));
});
