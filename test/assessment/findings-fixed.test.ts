// Verifying the fix of a finding where something goes wrong on the way, and making a case of a fixed finding.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { CHECK } from '../support/findings.ts';
import { BUGGY, CLEAN, search, suiteFile, writeFiles } from '../support/fixtures.ts';
import { REPO } from '../support/github.ts';
import { loop } from '../support/loop.ts';

const repo = REPO;

/** A search that is right in these starts of the app, counted from 1, and wrong in the others. */
const rightIn = (...starts: number[]) =>
  search(
    `${JSON.stringify(starts)}.includes(start) ? query.toLowerCase() : query`,
    `import { appendFileSync, statSync } from 'node:fs';
const counter = ${JSON.stringify(join(tempDir(), 'starts'))};
appendFileSync(counter, '.');
const start = statSync(counter).size;
`,
  );

test('with no GitHub, an added host is verified as its folder is now', { tags: 'long' }, async () => {
  const { app, at, found, run, write } = await loop();
  const id = await found('a');
  const byName = (...args: string[]) => run(['findings', ...args, '--findings', at.findings]);
  expect((await run(['host', 'add', app])).code).toBe(0);
  expect((await byName('verify', 'fruit')).json.findings).toEqual([]);

  write(CLEAN);
  expect((await byName('fixed', 'fruit', id.slice(0, 5))).json.findings).toMatchObject([{ status: 'fixed' }]);
  expect((await byName('verify', 'fruit')).json).toMatchObject({
    findings: [{ outcome: 'closed' }],
    warnings: [expect.stringContaining('has changed since fruit was added')],
  });
  expect((await byName('fruit')).json.findings).toMatchObject([{ id, status: 'closed' }]);
  expect((await byName('verify', 'fruit')).json.findings).toMatchObject([{ outcome: 'holds' }]);

  // Nor does a pinned fix hide a bug that has come back.
  await run(['host', 'add', app]);
  write(BUGGY);
  expect((await byName('verify', 'fruit')).json.findings).toMatchObject([{ outcome: 'returned' }]);
  expect((await byName('show', 'fruit', id)).json).toMatchObject({ status: 'open' });
  rmSync(app, { recursive: true });
  expect((await run(['findings', 'verify', 'fruit'])).json.error).toContain('no longer holds it');
});

test('nothing closes unless it is proved', { tags: 'long' }, async () => {
  const { github, found, folder, file, verify, write } = await loop();
  const id = await found('a');
  await file();
  const issue = github.issues[0]!;
  const withCheck = (code: string) => writeFiles(folder.folderOf(id)!, { 'checks/finding.spec.ts': code });
  issue.labels = ['fixed'];

  write('this does not start');
  expect(await verify({ repo }), 'an app that does not start').toEqual([3, 'unclear']);
  write(CLEAN);
  for (const code of [
    CHECK.replace('test(', 'test.skip('),
    CHECK.replace('finds capitals', 'another title'),
    CHECK.replace('q=PEAR', 'q=pear'),
    CHECK.replace('expect(await', 'expect(await nothing() ?? await'),
  ]) {
    withCheck(code);
    expect(await verify({ repo }), code).toEqual([3, 'unclear']);
  }
  expect(issue).toMatchObject({ state: 'open', labels: ['fixed'], comments: [] });

  withCheck(CHECK);
  write(rightIn(1, 3, 4));
  expect(await verify({ repo }), 'a pass and then a failure').toEqual([1, 'failed']);
  expect(await verify({ repo, ids: [id] }), 'two passes on the code that has just failed').toEqual([
    3,
    'unclear',
  ]);
  expect([issue.state, (await folder.get(id))?.status]).toEqual(['open', 'open']);
});

test(
  'a run that is cut short is finished by the next, on any machine, and a person is not overruled',
  { tags: 'long' },
  async () => {
    const { github, found, folder, file, verify, write, at } = await loop();
    const id = await found('a');
    await file();
    const issue = github.issues[0]!;
    issue.labels = ['fixed'];
    issue.comments = Array.from({ length: 120 }, () => 'Me too');
    write(CLEAN);

    github.once(/^PATCH/, { status: 502, body: { message: 'Server Error' } });
    expect(await verify({ repo })).toEqual([3, expect.stringContaining('Could not close #1')]);
    github.once(/^PATCH/, 'drop');
    expect(await verify({ repo })).toEqual([3, expect.stringContaining('Could not close #1')]);
    expect([issue.state, (await folder.get(id))?.status]).toEqual(['closed', 'open']);
    const elsewhere = await workspace().run([
      'findings',
      'verify',
      at.host,
      '--findings',
      at.findings,
      '--repo',
      repo,
    ]);
    expect(elsewhere.json.findings).toMatchObject([
      { outcome: 'closed', message: expect.stringContaining('could not be run here') },
    ]);
    expect([issue.comments.length, issue.labels]).toEqual([121, []]);

    Object.assign(issue, { state: 'open', state_reason: 'reopened' });
    expect([await verify({ repo }), issue.state]).toEqual([[0, 'holds'], 'open']);
    issue.labels = ['fixed'];
    expect([await verify({ repo }), issue.state]).toEqual([[0, 'closed'], 'closed']);

    write(rightIn(2));
    expect([await verify({ repo }), issue.state], 'one failure is no return').toEqual([
      [3, 'unclear'],
      'closed',
    ]);
  },
);

test('GitHub catches up with what has happened without it', { tags: 'long' }, async () => {
  const { github, found, folder, file, verify, write } = await loop();
  const [first] = [await found('a', { severity: 'high' }), await found('b')];
  await file();
  const [issue, dismissed] = github.issues;
  Object.assign(dismissed!, { state: 'closed', state_reason: 'not_planned', labels: ['fixed'] });

  Object.assign(issue!, { state: 'closed', state_reason: 'completed' });
  expect([await verify({ repo }), issue!.state], 'closed by a commit').toEqual([[1, 'returned'], 'open']);

  Object.assign(issue!, { state_reason: null });
  write(CLEAN);
  expect([await verify({ ids: [first] }), issue!.state]).toEqual([[0, 'closed'], 'open']);
  expect([await verify({ repo }), issue!.state], 'archived here').toEqual([[0, 'closed'], 'closed']);

  await folder.record(first, { what: 'returned' }, { status: 'open' });
  write('this does not start');
  expect([await verify({ repo }), issue!.state], 'returned in a hunt').toEqual([[3, 'unclear'], 'open']);
  expect(dismissed).toMatchObject({ state: 'closed', comments: [] });
});

test.each([
  ['a 500', "query === 'PEAR' ? query.nothing() : query", 'The app answers 500.'],
  ['a crash', "query === 'PEAR' ? process.exit(1) : query", 'A connection is lost.'],
])('a fixed finding of %s becomes a case', { tags: 'long' }, async (_, wanted, told) => {
  const { app, cli, found, run, write } = await loop({ 'src/search.js': search(wanted) });
  const check = CHECK.replace(
    "await (await request.get('/items?q=PEAR')).json()",
    "await request.get('/items?q=PEAR').then((reply) => reply.json(), () => [])",
  );
  const id = await found('a', {}, check);
  const out = join(tempDir(), 'case');
  expect((await cli('case', id, '--out', out)).json.error).toContain('No source file has changed');
  write(search(wanted, '// Still wrong.\n'));
  expect(await cli('case', id, '--out', out)).toMatchObject({
    code: 1,
    json: { outcome: 'refused', dir: null },
  });
  expect(existsSync(out)).toBe(false);

  write(CLEAN);
  writeFiles(app, {
    'test/items.test.js': suiteFile(
      "test('capitals', async () => assert.deepEqual(await find('PEAR'), ['pear']));",
    ),
    'src/later.js': 'export const later = 1;\n',
    'README.md': 'Changed since.\n',
  });
  const made = await cli('case', id, '--out', out, '--only', 'src/search.js');
  expect(made.json).toMatchObject({ outcome: 'written', changed: ['src/search.js'] });
  expect(readFileSync(join(out, 'case.yaml'), 'utf8')).toContain(told);
  expect(existsSync(join(out, 'host/findings'))).toBe(false);
  rmSync(app, { recursive: true });
  expect((await workspace().run(['qualify', out, '--quick'])).json.verdict).toBe('qualified');
  expect((await run(['catalog'])).stdout).toContain('Search misses words in capitals');
});
