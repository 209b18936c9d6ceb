// Real harnesses under real Jazzer.js and cargo-fuzz, with the real limits.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { HarnessEvaluation, type HarnessCode, type HarnessVerdict } from '../../src/contract/harness.ts';
import { lacking, tempDir, workspace } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';
import { provideCargoFuzz, provideJazzer, toolsEnv, withJazzer, writeProject } from '../support/harnesses.ts';

const cli = workspace();
/** How far a fuzzer gets, and how fast, is the machine's affair. These two are asked for only where they are sure. */
const BY_DEGREE: HarnessCode[] = ['low_coverage', 'too_slow'];

const listing = (dir: string) =>
  execFileSync('find', [dir, '-mindepth', '1'], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((path) => `${path} ${statSync(path).mtimeMs}`);

async function score(project: string, name: string, ...flags: string[]) {
  const [before, out] = [listing(project), tempDir()];
  const { code, json, stderr } = await cli.run(
    ['harness', project, '--target', name, '--out', out, ...flags],
    {
      env: toolsEnv,
    },
  );
  expect(json, stderr).not.toHaveProperty('error');
  const [harness] = HarnessEvaluation.parse(json).harnesses;
  expect(listing(project)).toEqual(before);
  expect(JSON.parse(readFileSync(join(out, 'harness-evaluation.json'), 'utf8'))).toEqual(json);
  const summary = readFileSync(join(out, 'feedback-summary.md'), 'utf8');
  for (const { code, message } of harness!.reasons) expect(summary).toContain(`${code}: ${message}`);
  return { code, ...harness! };
}

type Row = [name: string, verdict: HarnessVerdict, codes: HarnessCode[], says?: RegExp];

const judges = (project: () => string, rows: Row[]) =>
  test.for(rows)('%s is %s %j', async ([name, verdict, codes, says]) => {
    const scored = await score(project(), name);
    const reasons = scored.reasons.filter(({ code }) => codes.includes(code) || !BY_DEGREE.includes(code));
    expect([scored.verdict, reasons.map(({ code }) => code)], JSON.stringify(scored)).toEqual([
      verdict,
      codes,
    ]);
    expect(scored.code).toBe(verdict === 'production-ready' ? 0 : 1);
    if (says) expect(reasons[0]?.message).toMatch(says);
  });

describe('Jazzer.js', { tags: 'long' }, () => {
  // In a hook, so that a run without the long tests installs nothing.
  beforeEach(({ skip }) => skip(lacking('a system that Jazzer.js runs on', provideJazzer())));

  const project = () => withJazzer(writeProject('js', tempDir()));
  judges(project, [
    ['good', 'production-ready', []],
    ['tiny', 'production-ready', ['low_coverage'], /Unless the code is that small/],
    ['cached', 'production-ready', []],
    ['finds_bug', 'production-ready', ['bug_found'], /TypeError.*, at src\/settings\.js:\d+\./],
    ['slow', 'needs-improvement', ['too_slow'], /take waits/],
    ['crashes', 'needs-improvement', ['harness_crashes'], /TypeError.*, at fuzz\/crashes\.js:6\./],
    ['hangs', 'broken', ['hangs'], /within 10 s/],
    ['crashes_at_once', 'broken', ['harness_crashes'], /toText is not a function/],
    ['uncaught', 'broken', ['error_not_caught'], /SyntaxError: a key is missing/],
    ['constant', 'needs-improvement', ['ignores_input'], /^The input does not decide/],
    ['length_only', 'needs-improvement', ['ignores_input'], /^Only the length/],
    ['switched', 'needs-improvement', ['ignores_input'], /one fixed piece of work/],
    ['noise', 'needs-improvement', ['ignores_input', 'unsteady']],
    ['guarded', 'needs-improvement', ['low_coverage'], /Remove the guard/],
    ['no_compile', 'broken', ['does_not_compile'], /fuzz\/no_compile\.js:4[^]*SyntaxError/],
  ]);

  const withHarness = (body: string, more = {}) => writeFiles(project(), { 'fuzz/new.js': body, ...more });

  test('seeds take a harness past its guard, and are only read', async () => {
    const dir = withHarness(
      `const { isValid } = require('../src/settings.js');
       const { createHash } = require('node:crypto');
       const hash = (bytes) => createHash('sha256').update(bytes).digest('hex');
       const KEY = hash('open sesame ');
       exports.fuzz = (data) => void (new Set([KEY]).has(hash(data.subarray(0, 12))) && isValid(String(data.subarray(12))));`,
      {
        'fuzz/corpus/new/one': 'open sesame a=[1,"x"]',
        'fuzz/new.dict': '"true"\n',
        '.gitignore': 'corpus\n',
      },
    );
    const { measured } = await score(dir, 'new', '--trial-seconds', '3');
    expect(measured.inputUse).toBe('steers');
    expect(measured.lastEdges! - measured.firstEdges!).toBeGreaterThan(10);
  });

  test.for([
    ['exits', 'exports.fuzz = (data) => { if (data.length > 2) process.exit(0); };', 'harness_crashes'],
    [
      'rejects unawaited',
      'exports.fuzz = (data) => { if (data.length > 2) Promise.reject(new Error("late")); };',
      'harness_crashes',
    ],
    [
      'crashes by its count of runs',
      'let runs = 0; exports.fuzz = (data) => { if (++runs > 500) require("../src/settings.js").firstItems("a=[]", data); };',
      'crash_unexplained',
    ],
    ['has no parameter', 'exports.fuzz = function () {};', 'ignores_input'],
    ['exports no function', 'exports.fuzz = 1;', 'does_not_compile'],
    [
      'needs a package that nobody declared',
      'require("absent"); exports.fuzz = (data) => data;',
      'does_not_compile',
    ],
  ])('one that %s', async ([, body, code]) => {
    const scored = await score(withHarness(body!), 'new');
    expect(scored.reasons.map((reason) => reason.code)).toEqual([code]);
    expect(scored.verdict).not.toBe('production-ready');
  });

  test('a declared package that is not installed decides nothing', async () => {
    const dir = withHarness('require("absent"); exports.fuzz = (data) => data;', {
      'package.json': '{"dependencies":{"absent":"1"}}',
    });
    expect(await score(dir, 'new')).toMatchObject({
      code: 3,
      score: null,
      reasons: [{ code: 'toolchain_missing' }],
    });
  });

  test('Ctrl-C in a trial leaves no process and no file', async () => {
    const [dir, TMPDIR] = [project(), tempDir()];
    const running = cli.start(['harness', dir, '--target', 'good'], { env: { ...toolsEnv, TMPDIR } });
    const fuzzers = () =>
      execFileSync('ps', ['-axww', '-o', 'command='], {
        encoding: 'utf8',
        env: { LC_ALL: 'C.UTF-8', PATH: process.env.PATH },
      })
        .split('\n')
        .filter((line) => line.includes(TMPDIR) && line.includes('-max_total_time'));
    await vi.waitUntil(() => fuzzers().length, { timeout: 300_000, interval: 500 });
    running.child.kill('SIGINT');
    expect((await running.done).code).toBe(3);
    expect([fuzzers(), readdirSync(TMPDIR), existsSync(join(dir, 'feedback-summary.md'))]).toEqual([
      [],
      [],
      false,
    ]);
  });
});

describe('cargo-fuzz', { tags: 'long' }, () => {
  beforeEach(({ skip }) => skip(lacking('Rust and a C++ compiler', provideCargoFuzz())));

  // One folder, so that libFuzzer is built once.
  const project = writeProject('rust', tempDir());
  judges(
    () => project,
    [
      ['good', 'production-ready', []],
      ['tiny', 'production-ready', ['low_coverage']],
      ['finds_bug', 'production-ready', ['bug_found'], /index out of bounds.*, at src\/lib\.rs:\d+\./],
      [
        'check_fails',
        'production-ready',
        ['check_failed'],
        /settings, at fuzz\/fuzz_targets\/check_fails\.rs:7/,
      ],
      ['slow', 'needs-improvement', ['too_slow']],
      ['crashes', 'needs-improvement', ['harness_crashes'], /at fuzz\/fuzz_targets\/crashes\.rs:8\./],
      ['crashes_at_once', 'broken', ['harness_crashes'], /unwrap/],
      ['constant', 'needs-improvement', ['ignores_input'], /^The input does not decide/],
      ['length_only', 'needs-improvement', ['ignores_input'], /^Only the length/],
      ['switched', 'needs-improvement', ['ignores_input'], /one fixed piece of work/],
      ['noise', 'needs-improvement', ['ignores_input', 'unsteady']],
      ['no_compile', 'broken', ['does_not_compile'], /cannot find function `parse_all`/],
    ],
  );

  test('without a C++ compiler nothing is decided', async () => {
    const { code, json } = await cli.run(['harness', writeProject('rust', tempDir()), '--target', 'good'], {
      env: { ...toolsEnv, CXX: 'no-such-compiler' },
    });
    expect([code, json.harnesses]).toMatchObject([
      3,
      [{ score: null, reasons: [{ code: 'toolchain_missing' }] }],
    ]);
  });
});
