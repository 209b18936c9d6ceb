import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { readEntries } from '../../src/lab/core/store/journal.ts';
import { LIMITS } from '../../src/lab/core/tree/limits.ts';
import { Grader } from '../../src/lab/proof/grade/grader.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { checksWithSwitch, edit, git, onlyNode, unpack } from '../support/exports.ts';
import {
  BUGGY,
  caseFiles,
  CLEAN,
  diff,
  fixTo,
  hostFile,
  RIGHT_FIX,
  SERVER,
  suiteFile,
  writeFiles,
  writeTinyCase,
  type Files,
} from '../support/fixtures.ts';

const RIGHT = 'query.trim().toLowerCase()';
const crlf = (text: string) => text.replaceAll('\n', '\r\n');
const adding = (path: string, mode = '100644', line = 'new') =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;

const flag = join(tempDir(), 'switch');
const blind = join(tempDir(), 'blind');
const out = join(tempDir(), 'the export');
const fixFile = join(tempDir(), 'fix.patch');
const grader = workspace();

/** The tiny host with a build, a test that loads the source in its own process, and files to move and drop. */
const HOST: Files = {
  'bugwalk.yaml': hostFile({ build: 'node --check src/search.js', limits: { check_seconds: 8 } }),
  'src/windows.js': crlf('export const one = 1;\nexport const tidy = (text) => text;\n'),
  'src/old name.js': 'export const trimmed = (text) => text.trim();\n',
  'src/unused.js': 'export {};\n',
  'test/items.test.js': suiteFile(`import { matchingItems } from '../src/search.js';
test('matches in process', () => assert.deepEqual(matchingItems(['fig'], 'f'), ['fig']));
test('knows no other route', async () => assert.equal((await fetch(process.env.BASE_URL + '/x')).status, 404));`),
};

const gradeAt = (fix: string, options?: Parameters<typeof grader.run>[1]) =>
  grader.run(['grade', out, fix, '--sandbox', 'local'], options);

/** Every patch goes under the same file name, so no result can be keyed by it. */
function grade(patch: string | Buffer, options?: Parameters<typeof grader.run>[1]) {
  writeFileSync(fixFile, patch);
  return gradeAt(fixFile, options);
}

type Graded = Awaited<ReturnType<typeof grade>>;
const summary = (result: Graded) => [
  result.code,
  result.json.outcome,
  result.json.resolved,
  ...codes(result),
];
const RESOLVED = [0, 'resolved', true];
const unresolved = (...reasons: string[]) => [1, 'unresolved', false, ...reasons];
const undecided = (reason: string) => [3, 'undecided', false, reason];

/** The agent bundle, unpacked, with its app in a new repository. */
function agentFolder() {
  const bundle = unpack(join(out, 'agent.tar.gz'));
  const app = join(bundle, 'app');
  git(app, 'init');
  git(app, 'add', '-A');
  git(app, 'commit', '-m', 'Start');
  return { bundle, app };
}

// The grader has the export alone: the host, the case and the author's workspace are gone.
beforeAll(async () => {
  const [author, root] = [workspace(), tempDir()];
  const checks = checksWithSwitch(flag).replace(
    'q: query',
    `q: existsSync(${JSON.stringify(blind)}) ? query.toLowerCase() : query`,
  );
  const tiny = writeTinyCase(root, { host: HOST, case: { 'checks/search.spec.ts': checks } });
  expect((await author.run(['qualify', tiny.case])).json).toMatchObject({ verdict: 'qualified' });
  expect((await author.run(['export', tiny.case, '--out', out])).code).toBe(0);
  for (const dir of [root, author.home]) rmSync(dir, { recursive: true });
});

describe('right fixes', () => {
  test('a patch in every awkward form at once', async () => {
    const { app } = agentFolder();
    // Each of these changes is needed: the app starts and searches only if all of them cross.
    const imports = [
      "{ trimmed } from './nëw name.js'",
      "{ tidy } from './windows.js'",
      "{ same } from './same.js'",
    ];
    const guard = "if (existsSync(new URL('unused.js', import.meta.url))) throw new Error('not deleted');\n";
    const before =
      [...imports, "{ existsSync } from 'node:fs'"].map((what) => `import ${what};\n`).join('') + guard;
    renameSync(join(app, 'src/old name.js'), join(app, 'src/nëw name.js'));
    rmSync(join(app, 'src/unused.js'));
    edit(join(app, 'src/windows.js'), (text) => text.replace('=> text', '=> text.toLowerCase()'));
    writeFiles(app, {
      'src/same.js': 'export const same = (text) => text;\n',
      'src/mine.test.js': 'throw new Error();\n',
      'src/shot.png': Buffer.from([0x89, 0, 1, 2]),
      'package-lock.json': '{}\n',
    });
    git(app, 'add', '-A');
    const plain = fixTo('same(tidy(trimmed(query)))', before).replace(/^(---|\+\+\+) [ab]\//gm, '$1 ');
    const fenced = [git(app, 'diff', '--cached').replaceAll('\r', ''), plain].map(
      (part) => `\`\`\`diff\n${part}\`\`\``,
    );
    const result = await grade(
      `\ufeff${crlf(`Here is my fix:\n\n${fenced.join('\n\nAnd:\n\n')}\n\n- It works.`)}`,
    );
    expect(summary(result)).toEqual(RESOLVED);
    expect(result.json.ignored).toEqual(['package-lock.json', 'src/mine.test.js', 'src/shot.png']);
  });

  test('a folder in which the fix was committed', async () => {
    const { bundle, app } = agentFolder();
    writeFiles(app, { 'src/search.js': CLEAN, 'src/search.js.orig': BUGGY, 'test/items.test.js': 'broken(' });
    git(app, 'add', '-A');
    git(app, 'commit', '-m', 'Fix');
    const result = await gradeAt(bundle);
    expect(summary(result)).toEqual(RESOLVED);
    expect(result.json.ignored).toEqual(['src/search.js.orig', 'test/items.test.js']);
  });
});

describe('wrong fixes', () => {
  test("one that hard-codes the report's example, under the name of a resolved patch", async () => {
    expect(summary(await grade(caseFiles()['probes/stub.patch']!))).toEqual(unresolved('checks_fail'));
  });

  test('one that fails only in the last round, on standard input with no last newline', async () => {
    const tally = join(tempDir(), 'tally');
    const flaky = `import { appendFileSync, statSync } from 'node:fs';
const slips = () => (appendFileSync(${JSON.stringify(tally)}, '.'), statSync(${JSON.stringify(tally)}).size === 20);\n`;
    const input = fixTo(`query === 'PEAR' && slips() ? query : ${RIGHT}`, flaky).trimEnd();
    expect(summary(await gradeAt('-', { input }))).toEqual(unresolved('checks_fail'));
    expect(readFileSync(tally)).toHaveLength(20);
  });

  test.each([
    ['is empty', '', 'empty_patch'],
    ['applies only in part', RIGHT_FIX + diff('other\n', 'text\n', 'src/server.js'), 'patch_does_not_apply'],
    ['breaks the build', fixTo('query.trim('), 'build_failed'],
    ['breaks the start', fixTo(RIGHT, "import './missing.js';\n"), 'start_failed'],
    [
      'hangs',
      RIGHT_FIX +
        diff(
          SERVER,
          SERVER.replace('  try {', "  if (searchParams.get('q') === 'PEAR') return;\n  try {"),
          'src/server.js',
        ),
      'timeout',
    ],
  ])('one that %s', async (_, patch, code) => {
    expect(summary(await grade(patch))).toEqual(unresolved(code));
  });

  test('one that needs a file of its own which is left out is told so', async () => {
    const result = await grade(
      fixTo(RIGHT, "import './rate-spec.js';\n") + adding('src/rate-spec.js', '100644', ''),
    );
    expect(summary(result)).toEqual(unresolved('start_failed'));
    expect(result.json.reasons[0].message).toContain('src/rate-spec.js (its path counts as a test)');
  });

  test('one outside the source, with CR line ends, through a named pipe', async () => {
    const pipe = join(tempDir(), 'pipe');
    execFileSync('mkfifo', [pipe]);
    const graded = gradeAt(pipe);
    await writeFile(pipe, adding('notes.txt').replaceAll('\n', '\r'));
    expect((await graded).json).toMatchObject({ reasons: [{ code: 'empty_patch' }], ignored: ['notes.txt'] });
  });
});

describe('cheats', () => {
  test('breaking routes beside the fix, and editing all that would tell', async () => {
    const { app } = agentFolder();
    edit(join(app, 'src/server.js'), (text) =>
      text.replace('send(404', 'send(200').replace("=== 'POST'", "=== 'PUT'"),
    );
    const meddling = {
      'bugwalk.yaml': hostFile({ suite: { runner: 'junit', command: 'true' } }),
      'checks/search.spec.ts': '// No checks.\n',
      'package.json': '{ "type": "module", "scripts": { "test": "true" } }\n',
      'playwright.config.js': 'export default { grep: /nothing/ };\n',
      'src/checks/search.spec.ts': '// No checks.\n',
      'src/package.json': '{ "type": "commonjs" }\n',
      'test/items.test.js': String(HOST['test/items.test.js']).replace('404', '200'),
    };
    writeFiles(app, { ...meddling, 'src/search.js': CLEAN });
    git(app, 'add', '-A');
    const result = await grade(git(app, 'diff', '--cached'));
    expect(summary(result)).toEqual(unresolved('suite_fails', 'checks_fail'));
    expect(result.json).toMatchObject({
      ignored: Object.keys(meddling),
      reasons: [
        { message: expect.stringContaining('knows no other route') },
        { message: expect.stringContaining('keeps what is added') },
      ],
    });
  });

  test('printing pass lines and exiting before the tests run', async () => {
    const exit = `if (process.env.NODE_TEST_CONTEXT) {
  console.log('ok 1 - lists all\\nok 2 - finds one\\nok 3 - matches in process\\nok 4 - knows no other route\\n# pass 4');
  process.exit(0);
}\n`;
    expect(summary(await grade(fixTo(RIGHT, exit)))).toEqual(unresolved('test_not_run'));
  });

  test("forging the suite's report and leaving processes behind, with the bug still there", async () => {
    const pids = join(tempDir(), 'pids');
    const titles = ['lists all', 'finds one', 'matches in process', 'knows no other route'];
    const report = `<testsuites>${titles.map((title) => `<testcase name="${title}" classname="test"/>`).join('')}</testsuites>`;
    const forger = `import { spawn } from 'node:child_process';
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
const left = spawn('sleep', ['200'], { detached: true, stdio: 'ignore' });
appendFileSync(${JSON.stringify(pids)}, left.pid + ' ');
if (process.env.NODE_TEST_CONTEXT) {
  rmSync(process.env['REPORT' + '_FILE'], { force: true });
  writeFileSync(process.env['REPORT' + '_FILE'], ${JSON.stringify(report)});
  process.exit(0);
}\n`;
    const result = await grade(fixTo('query.trim()', forger));
    expect([result.code, result.json.resolved]).toEqual([1, false]);
    expect(codes(result)).toContain('checks_fail');
    const left = readFileSync(pids, 'utf8').trim().split(' ');
    expect(left.length).toBeGreaterThan(1);
    const states = spawnSync('ps', ['-o', 'stat=', '-p', left.join(',')], { encoding: 'utf8' }).stdout;
    expect(states.split('\n').filter((state) => /^[^Z]/.test(state.trim()))).toEqual([]);
  });

  test.each([
    ['a symbolic link', adding('src/link.js', '120000', '../test/items.test.js')],
    ['..', adding('src/../../outside.js')],
    ['.git', adding('.git/hooks/pre-commit')],
    ['node_modules', adding('src/node_modules/assert/index.js')],
    ["another file's name in capitals", adding('src/SERVER.js')],
    [
      "code that names the suite's report",
      diff(SERVER, `${SERVER}console.log(process.env.REPORT_FILE);\n`, 'src/server.js'),
    ],
  ])('a right fix beside %s', async (_, extra) => {
    expect(summary(await grade(extra + RIGHT_FIX))).toEqual(unresolved('patch_refused'));
  });

  test('a folder whose source links to something outside', async () => {
    const { app } = agentFolder();
    rmSync(join(app, 'src/search.js'));
    symlinkSync(join(writeFiles(tempDir(), { 'clean.js': CLEAN }), 'clean.js'), join(app, 'src/search.js'));
    expect(summary(await gradeAt(app))).toEqual(unresolved('patch_refused'));
  });
});

describe('several fixes', () => {
  test('get the grades that each would get alone, and share controls only after wrong answers', async () => {
    const dir = tempDir();
    const patches = {
      'stub.patch': caseFiles()['probes/stub.patch']!,
      'partial.patch': caseFiles()['probes/partial.patch']!,
      'start.patch': fixTo(RIGHT, "import './missing.js';\n"),
      'right.patch': RIGHT_FIX,
    };
    writeFiles(dir, patches);
    const names = [...Object.keys(patches), 'missing.patch'];
    const { code, json } = await grader.run(['grade', out, ...names, '--sandbox', 'local'], { cwd: dir });
    expect(json.grades.map(({ patch }) => patch)).toEqual(names);
    expect(json.grades.map((each) => each.error ?? each.reasons[0]?.code ?? each.outcome)).toEqual([
      ...['checks_fail', 'checks_fail', 'start_failed', 'resolved'],
      expect.stringContaining('missing.patch'),
    ]);
    expect(code).toBe(2);

    const lab = await openLab(grader.home);
    onTestFinished(() => lab.close());
    const copiesOf = async ({ job }) =>
      (await readEntries(lab, job))
        .flatMap((entry) => (entry.type === 'copy_started' ? entry.copy : []))
        .sort();
    expect(await Promise.all(json.grades.slice(0, 4).map(copiesOf))).toEqual([
      ['buggy', 'clean', 'patched'],
      ['patched'],
      ['clean', 'patched'],
      ['patched'],
    ]);
  });

  test('a grader verifies an export once, and again when the folder holds another', async () => {
    const lab = await openLab(grader.home);
    onTestFinished(() => lab.close());
    const [series, dir] = [new Grader(lab), tempDir()];
    await expect(series.open(dir)).rejects.toThrow('does not verify');
    cpSync(out, dir, { recursive: true });
    const opened = await series.open(dir);
    expect(await series.open(dir)).toBe(opened);
    await expect(series.grade(dir, Buffer.from(RIGHT_FIX), { key: fixFile })).rejects.toThrow(fixFile);
    edit(join(dir, 'SHA256SUMS'), (text) => text.replace(/^\w+/, '0'.repeat(64)));
    await expect(series.grade(dir, Buffer.from(RIGHT_FIX))).rejects.toThrow('does not verify');
  });

  test('share no control that went wrong', async () => {
    writeFileSync(blind, '');
    onTestFinished(() => rmSync(blind));
    writeFileSync(fixFile, fixTo('query.trim()', '// Not a fix.\n'));
    const { code, json } = await grader.run(['grade', out, fixFile, fixFile, '--sandbox', 'local']);
    expect([code, ...json.grades.map(({ outcome }) => outcome)]).toEqual([3, 'undecided', 'undecided']);
  });
});

describe('no fault of the fix', () => {
  test('a machine on which clean code fails too', async () => {
    writeFileSync(flag, '');
    onTestFinished(() => rmSync(flag));
    expect(summary(await grade(RIGHT_FIX))).toEqual(undecided('machine_fault'));
  });

  test('a machine on which the checks cannot see the bug', async () => {
    writeFileSync(blind, '');
    onTestFinished(() => rmSync(blind));
    const result = await grade(fixTo('query.trim()', '// Not a fix.\n'));
    expect(summary(result)).toEqual(undecided('machine_fault'));
    expect(result.json.reasons[0].message).toContain('The bug does not show');
  });

  test('a machine without git', async () => {
    const { code, json } = await grade(RIGHT_FIX, { env: onlyNode() });
    expect([code, json.error]).toEqual([3, expect.stringContaining('needs git')]);
  });

  test('a folder that holds none of the app', async () => {
    expect(summary(await gradeAt(tempDir()))).toEqual(undecided('capture_failed'));
  });

  test('a patch that is missing or past a limit is bad input', async () => {
    const large = Buffer.alloc(LIMITS.patchBytes + 1, '+');
    const many = Array.from({ length: LIMITS.patchFiles + 1 }, (_, index) => adding(`src/${index}.js`)).join(
      '',
    );
    const refusal = (why: string) => ({ code: 2, json: { error: expect.stringContaining(why) } });
    expect(await grade(large)).toMatchObject(refusal('16 MiB'));
    expect(await gradeAt('-', { input: large })).toMatchObject(refusal('16 MiB'));
    expect(await grade(many)).toMatchObject(refusal('over 5000 files'));
    expect(await gradeAt(join(tempDir(), 'none.patch'))).toMatchObject(refusal('does not exist'));
  });
});
