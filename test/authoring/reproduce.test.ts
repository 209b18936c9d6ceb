import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { answer, ISSUE } from '../support/evidence.ts';
import { edit } from '../support/exports.ts';
import {
  BUGGY,
  fixTo,
  hostFile,
  hostFiles,
  RIGHT_FIX,
  search,
  SERVER,
  writeFiles,
} from '../support/fixtures.ts';
import { withVendors } from '../support/vendors.ts';

const appWith = (changes) => writeFiles(tempDir(), hostFiles({ 'src/search.js': BUGGY, ...changes }));
const fileOf = (content, name = 'issue.md') => join(writeFiles(tempDir(), { [name]: content }), name);
const checkOf = (body) =>
  fileOf(
    `import { expect, test } from '@playwright/test';\ntest('mine', async ({ request }) => {\n${body}\n});\n`,
    'mine.spec.ts',
  );
const app = appWith({});
const lab = workspace();
const reproduce = async (text, host, ...flags) =>
  (await lab.run(['reproduce', fileOf(text), '--host', host, '--out', join(tempDir(), 'out'), ...flags]))
    .json;

test('a pasted issue becomes a pinned red check by rules alone, and with a fix a case that qualifies', async () => {
  const file = fileOf(Buffer.from(`\ufeff${ISSUE.replaceAll('\n', '\r\n')}`, 'utf16le'));
  const { code, json } = await lab.run(['reproduce', file, '--host', app]);
  expect([code, json.outcome], json.message).toEqual([0, 'reproduced']);
  expect(json).toMatchObject({
    redacted: { secret: 1, 'email address': 1 },
    signature: { env: '1.4.2', precondition: 'cold' },
  });
  const { dir } = json;
  const check = join(dir, 'checks/reported.spec.ts');
  expect(json.pinned).toEqual({
    'reported.spec.ts': createHash('sha256').update(readFileSync(check)).digest('hex'),
  });
  for (const entry of readdirSync(lab.home, { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  ))
    expect(readFileSync(join(entry.parentPath, entry.name), 'latin1'), entry.name).not.toMatch(
      /s3cr3tT0ken|jane\.doe/,
    );

  const withFix = (patch) => lab.run(['reproduce', dir, '--fix', fileOf(patch, 'fix.patch')]);
  expect((await withFix(fixTo('query.trimEnd()'))).json.outcome).toBe('fix_refused');
  expect(existsSync(join(dir, 'host'))).toBe(false);
  edit(check, (text) => text.replace("['pear']", '[]'));
  expect((await withFix(RIGHT_FIX)).json.error).toContain('is pinned');
  edit(check, (text) => text.replace('toEqual([])', "toEqual(['pear'])").replaceAll('\n', '\r\n'));
  expect((await withFix(RIGHT_FIX)).json).toMatchObject({
    outcome: 'fixed',
    qualification: { verdict: 'qualified' },
  });
  expect((await lab.run(['qualify', dir, '--quick'])).json.verdict).toBe('qualified');
});

test('the app is tested as it is now, and a fix that was made in its folder is tried on the tree that failed', async () => {
  const own = workspace();
  const dir = writeFiles(tempDir(), hostFiles());
  await own.run(['host', 'add', dir, '--dry-run']);
  writeFiles(dir, { 'src/search.js': BUGGY });
  const { json } = await own.run(['reproduce', fileOf(ISSUE), '--host', 'fruit']);
  expect(json).toMatchObject({
    outcome: 'reproduced',
    warnings: [expect.stringContaining('has changed since fruit was added')],
  });

  writeFiles(dir, hostFiles());
  const fixed = await own.run(['reproduce', json.dir, '--fix', fileOf(RIGHT_FIX, 'fix.patch')]);
  expect(fixed.json).toMatchObject({
    outcome: 'fixed',
    warnings: expect.arrayContaining([expect.stringContaining('when the check was pinned')]),
  });
});

test(
  'it asks for what is missing, and a check that the user finishes is pinned',
  { tags: 'long' },
  async () => {
    const text = 'I searched for "PEAR" and the result is wrong.';
    expect(await reproduce(text, app)).toMatchObject({
      outcome: 'INSUFFICIENT_BUG_SIGNATURE',
      missing: ['assertion_that_fails', 'actual_output'],
      dir: null,
    });
    const { outcome, dir } = await reproduce(
      text,
      app,
      '--expected',
      'the pear',
      '--actual',
      'an empty list',
    );
    expect(outcome).toBe('needs_check');
    expect((await lab.run(['reproduce', dir, '--fix', fileOf(RIGHT_FIX)])).json.error).toContain(
      'no pinned red check',
    );
    edit(join(dir, 'checks/reported.spec.ts'), (code) =>
      code.replace(
        /throw .*/,
        "expect(await (await request.get('/items?q=PEAR')).json()).toContain('pear');",
      ),
    );
    expect((await lab.run(['reproduce', dir])).json.outcome).toBe('reproduced');
    expect(readFileSync(join(dir, 'case.yaml'), 'utf8')).toMatch(
      /pinned:\n {2}reported\.spec\.ts: [0-9a-f]{64}/,
    );
  },
);

const asking = (query) =>
  checkOf(`expect(await (await request.get('/items?q=${query}')).json()).toEqual(['pear']);`);
// The file is outside the copy, so its count outlasts each round.
const flaky = () =>
  search(
    `(appendFileSync(FILE, 'x'), statSync(FILE).size % 3 ? query : query.toLowerCase())`,
    `import { appendFileSync, statSync } from 'node:fs';\nconst FILE = ${JSON.stringify(join(tempDir(), 'count'))};\n`,
  );

test.each([
  [
    'an app without the bug',
    () => [writeFiles(tempDir(), hostFiles())],
    'BUG_NOT_REPRODUCED',
    'passes in all 20',
  ],
  [
    'other inputs',
    () => [app, '--check', asking('PLUM')],
    'BUG_NOT_REPRODUCED',
    'does not send exactly this',
  ],
  [
    'another symptom',
    () => [appWith({ 'src/search.js': search("'plum'") })],
    'BUG_NOT_REPRODUCED',
    'receives ["plum"]',
  ],
  [
    'a bug that comes and goes',
    () => [appWith({ 'src/search.js': flaky() })],
    'BUG_NOT_REPRODUCIBLE_DETERMINISTICALLY',
    'of 20 rounds',
  ],
  [
    'a check that does not load',
    () => [app, '--check', checkOf('}}}')],
    'TEST_FRAMEWORK_NOT_AVAILABLE',
    'could not be run',
  ],
  [
    'an app that does not start',
    () => [appWith({ 'bugwalk.yaml': hostFile({ start: 'exit 1' }) })],
    'TEST_FRAMEWORK_NOT_AVAILABLE',
    'could not be run',
  ],
])('it stops at %s', async (_, args, outcome, words) => {
  const result = await reproduce(ISSUE.replace(/ \\\n.*Bearer.*/, ''), ...args());
  expect(result).toMatchObject({ outcome, message: expect.stringContaining(words) });
  expect(result.pinned).toBeUndefined();
});

test(
  "a stack trace is matched against the app's log, so another crash does not count",
  { tags: 'long' },
  async () => {
    const crashing = appWith({
      'src/search.js': search("query === 'x' ? query.nope() : query"),
      'src/server.js': SERVER.replace(
        'send(500, { error: error.message })',
        'console.error(error), send(500, {})',
      ),
    });
    const report = (error) =>
      `GET /items?q=x gives a 500. It should work.\n\n${error}\n    at matchingItems (/srv/src/search.js:2:33)\n`;
    expect((await reproduce(report('TypeError: query.nope is not a function'), crashing)).outcome).toBe(
      'reproduced',
    );
    expect((await reproduce(report('RangeError: Invalid time value'), crashing)).message).toContain(
      '"Invalid time value"',
    );
  },
);

const PROSE =
  'Our "Kiwi" is in stock since this morning. Looking up "KIWI" leaves me with an empty list, where the Kiwi belongs.';
const QUOTES = {
  inputs: ['Looking up "KIWI"'],
  precondition: ['Our "Kiwi" is in stock'],
  assertion_that_fails: ['where the Kiwi belongs'],
  actual_output: ['an empty list'],
  env: [],
};
const plan = (query, value) => ({
  steps: [
    { method: 'POST', url: '/items?name=Kiwi' },
    { method: 'GET', url: `/items?q=${query}&after={{1.0}}` },
  ],
  look_at: 'json',
  test: 'contains',
  value,
});

test(
  'a model reads what rules cannot, invents nothing, and repairs its check once',
  { tags: 'long' },
  async () => {
    const { run, provider } = await withVendors([
      answer({ ...QUOTES, env: ['Node 22'] }),
      answer(QUOTES),
      answer(plan('KI', '"Kiwi"')),
      answer(plan('KIWI', '"Kiwi"')),
    ]);
    const { json } = await run(['reproduce', '-', '--host', app, '--model', 'small'], {
      input: `${PROSE} jane.doe@acme.io`,
    });
    expect(json, json.message).toMatchObject({
      outcome: 'reproduced',
      signature: { env: 'any' },
      settledUsd: 0.0008,
    });
    expect(provider.requests[1].messages.at(-1).content).toContain('does not say "Node 22"');
    expect(provider.requests[3].messages.at(-1).content).toContain("does not use the report's input KIWI");
    expect(JSON.stringify(provider.requests)).not.toContain('jane.doe');
  },
);

test.each([
  ['a wrong number', answer({ ...plan('KIWI', '7'), path: ['length'], test: 'equals' }), 'does not expect 7'],
  [
    'another host',
    answer({ ...plan('KIWI', '"Kiwi"'), steps: [{ method: 'GET', url: '//elsewhere.test/' }] }),
    'begins with one /',
  ],
  ['malformed JSON', answer('{"steps": ['), 'not valid JSON'],
])("after %s in the model's check, it is the user's to write", async (_, step, words) => {
  const { run, provider } = await withVendors([answer(QUOTES), step]);
  const { json } = await run(['reproduce', fileOf(PROSE), '--host', app, '--model', 'small']);
  expect(json).toMatchObject({ outcome: 'needs_check', warnings: [expect.stringContaining(words)] });
  expect(provider.requests).toHaveLength(3);
});
