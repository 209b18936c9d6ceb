import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { CaseSummary, Diagnosis } from '../../src/contract/views.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { onlyNode } from '../support/exports.ts';
import { caseFile, writeFiles, writeTinyCase } from '../support/fixtures.ts';

const { run, start } = workspace();
const inRepo = (path: string) => join(import.meta.dirname, '../..', path);
const STACK = /^\s+at /m;

test('--version is the package version', async () => {
  const { version } = JSON.parse(readFileSync(inRepo('package.json'), 'utf8'));
  expect(await start(['--version']).done).toMatchObject({ code: 0, stdout: `${version}\n` });
});

test(
  'each command in --help has its own help, and the docs name it and its flags',
  { tags: 'long' },
  async () => {
    const docs = readFileSync(inRepo('docs/commands.md'), 'utf8');
    const { code, stdout } = await start(['--help']).done;
    const names = stdout.split('Commands:')[1]?.match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
    expect([code, names]).toEqual([
      0,
      expect.arrayContaining(['demo', 'qualify', 'export', 'verify', 'grade']),
    ]);
    for (const name of names.map((each) => (each === 'host' ? 'host add' : each))) {
      const help = await start([...name.split(' '), '--help']).done;
      expect([help.code, help.stdout]).toEqual([0, expect.stringContaining('--json')]);
      expect(docs).toContain(`\`${name}`);
      for (const flag of help.stdout.match(/(?<=^ {2})--[a-z-]+/gm) ?? []) expect(docs).toContain(flag);
    }
  },
);

// `run` parses the whole of standard output, so anything beside the one object fails these.
test.each([
  ['quallify', 'unknown command'],
  ['qualify', 'missing required argument'],
  ['qualify x --fast', 'unknown option'],
  ['qualify x --jobs 0', 'whole number'],
  ['qualify x --sandbox cloud', 'local, docker'],
  ['export x', '--out'],
  ['new task-report a --out b', 'Give the folder once'],
  ['qualify nowhere', 'no case or folder named nowhere'],
  ['replay .', 'has no case.yaml'],
  ['verify nowhere', 'does not exist'],
  ['import .', 'does not verify'],
  ['catalog --host nobody --out x', 'No case matches'],
])('`%s` exits with 2 and one object', async (line, why) => {
  const { code, json, stderr } = await run(line.split(' '));
  expect([code, json]).toEqual([2, { error: expect.stringContaining(why) }]);
  expect(stderr).toContain(why);
  expect(stderr).not.toMatch(STACK);
});

test('without --json, an error leaves standard output empty', async () => {
  for (const args of [[], ['qualify', 'nowhere']]) {
    expect(await start(args).done).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/\w/),
    });
  }
});

test('a workspace that cannot be opened exits with 3', async () => {
  const BUGWALK_HOME = join(writeFiles(tempDir(), { file: '' }), 'file');
  const { code, json, stderr } = await run(['catalog'], { env: { BUGWALK_HOME } });
  expect([code, json]).toEqual([3, { error: expect.stringContaining('Set BUGWALK_HOME') }]);
  expect(stderr).not.toMatch(STACK);
});

describe('doctor', () => {
  async function finding(name: string, env: object) {
    const { code, json } = await run(['doctor'], { env });
    return { code, ok: json.ok, finding: json.checks.find((check: Diagnosis) => check.name === name) };
  }

  test('a missing git is a fault', async () => {
    expect(await finding('git', { ...onlyNode(), BUGWALK_BROWSER: 'none' })).toMatchObject({
      code: 3,
      ok: false,
      finding: { ok: false, required: true, remedy: expect.stringContaining('Install git') },
    });
  });

  test.each([
    ['none', 'needed only for'],
    ['/no/such/browser', 'does not run'],
  ])('BUGWALK_BROWSER=%s is a finding, and no fault', async (BUGWALK_BROWSER, detail) => {
    expect(await finding('browser', { BUGWALK_BROWSER })).toMatchObject({
      code: 0,
      ok: true,
      finding: {
        ok: false,
        detail: expect.stringContaining(detail),
        remedy: expect.stringContaining('Chromium'),
      },
    });
  });
});

test(
  'the catalog lists by host and kind, with the cases that the workspace has seen',
  { tags: 'long' },
  async () => {
    const { run, start } = workspace();
    const names = async (...filters: string[]) =>
      (await run(['catalog', ...filters])).json.cases.map(({ name }: CaseSummary) => name).sort();
    const tiny = writeTinyCase(tempDir());
    const [own, draft] = ['own', 'draft'].map((name) => join(tiny.case, '..', name)) as [string, string];
    for (const dir of [own, draft]) await run(['new', tiny.app, dir]);
    writeFiles(own, { 'case.yaml': caseFile({ kind: 'letter-case', title: 'Red \u001b[31malert' }) });

    const bundled = readdirSync(inRepo('cases'));
    expect(await names()).toEqual([...bundled, 'own', 'draft'].sort());
    expect(await names('--host', 'task-report')).toEqual(
      bundled.filter((name) => !name.startsWith('umami')).sort(),
    );
    expect(await names('--kind', 'letter-case')).toEqual(['own']);
    expect(await names('--host', 'task-report', '--kind', 'letter-case')).toEqual([]);
    const { stdout } = await start(['catalog']).done;
    expect(stdout).toMatch(/^fruit\n +letter-case +own +Red \[31malert \(own\)$/m);
    expect(stdout).toMatch(/draft .*cannot be read/);
    expect(stdout).toMatch(/^umami\n.*\(needs its host\)$[^]*bugwalk host add <folder> --name umami/m);
  },
);
