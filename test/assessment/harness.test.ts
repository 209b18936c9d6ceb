// The parts of the harness score that need no fuzzer. harness-fuzzers.test.ts runs real ones.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { crashLocation, explainCrash, type FuzzerStop } from '../../src/lab/assessment/fuzz-harness/blame.ts';
import { dropsInput, whyNotBuilt } from '../../src/lab/assessment/fuzz-harness/cargo-fuzz.ts';
import { findHarnesses, type FuzzHarness } from '../../src/lab/assessment/fuzz-harness/find.ts';
import { analyseInputUse, REPEATS } from '../../src/lab/assessment/fuzz-harness/input-use.ts';
import { judgeHarness } from '../../src/lab/assessment/fuzz-harness/judge.ts';
import {
  crashIn,
  executedRuns,
  featuresIn,
  parseStatusLine,
} from '../../src/lab/assessment/fuzz-harness/libfuzzer.ts';
import type { HarnessObservations } from '../../src/lab/assessment/fuzz-harness/measure.ts';
import { mirror } from '../../src/lab/assessment/fuzz-harness/mirror.ts';
import { adviceOn } from '../../src/lab/assessment/fuzz-harness/summary.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { onlyNode } from '../support/exports.ts';
import { writeFiles } from '../support/fixtures.ts';
import { writeProject } from '../support/harnesses.ts';

const [js, rust] = [writeProject('js', tempDir()), writeProject('rust', tempDir())];
const recorded = (name: string, project = '/project') =>
  readFileSync(join(import.meta.dirname, '../fixtures/harnesses/recorded', `${name}.txt`), 'utf8').replaceAll(
    '/project',
    project,
  );

describe('recorded output', () => {
  test('status lines and the count of runs', () => {
    const output = recorded('jazzer-whole');
    const statuses = output.split('\n').flatMap((line) => parseStatusLine(line) ?? []);
    expect([statuses[0], statuses.at(-1), executedRuns(output)]).toEqual([
      { runs: 2, event: 'INITED', edges: 24 },
      { runs: 7159, event: 'DONE', edges: 41 },
      7159,
    ]);
  });

  test("a merge's features", () => {
    expect(featuresIn('2\n0\na\nb\nSTARTED 0 2\nFT 0 0 8 17\nCOV 0 1\nSTARTED 1 6\nFT 1\nCOV 1\n')).toEqual([
      new Set([0, 8, 17]),
      new Set(),
    ]);
  });

  test.each([
    ['jazzer-bug', 'finds_bug', {}, 'bug_found', 'src/settings.js:'],
    ['jazzer-bug', 'finds_bug', { atOnce: true }, 'fails_at_once', 'src/settings.js:'],
    ['jazzer-bug', 'finds_bug', { repeats: false }, 'crash_unexplained', 'not again'],
    ['jazzer-own', 'crashes', {}, 'harness_crashes', 'fuzz/crashes.js:6'],
    ['jazzer-uncaught', 'uncaught', { atOnce: true }, 'error_not_caught', 'a key is missing'],
    ['jazzer-uncaught', 'uncaught', {}, 'check_failed', 'a key is missing'],
    ['jazzer-hang', 'hangs', { atOnce: true }, 'hangs', '10 s'],
    ['rust-bug', 'finds_bug', {}, 'bug_found', 'src/lib.rs:58'],
    [
      'rust-own',
      'crashes_at_once',
      { atOnce: true },
      'harness_crashes',
      'fuzz/fuzz_targets/crashes_at_once.rs:6',
    ],
    ['rust-own', 'crashes_at_once', {}, 'harness_crashes', 'unwrap'],
  ])('%s of %s, %j, is %s', async (name, target, how, code, says) => {
    const [copy, cwd] = name.startsWith('rust') ? [rust, join(rust, 'fuzz')] : [js, js];
    const crash = crashIn(recorded(name, copy));
    const [harness] = (await findHarnesses(copy, [target])).harnesses;
    const place = await crashLocation(crash, harness!, { copy, cwd });
    expect(explainCrash({ crash, place, atOnce: false, repeats: true, ...how })).toEqual({
      code,
      message: expect.stringContaining(says),
    });
  });

  test.each([
    ['cargo-error', 'does_not_compile', 'cannot find function `parse_all`'],
    ['cargo-unlisted', 'does_not_compile', 'no bin target named `unlisted`'],
    ['cargo-manifest', 'does_not_compile', 'TOML parse error'],
    ['cargo-offline', 'machine_fault', 'libfuzzer-sys'],
  ])('%s is %s', (name, code, says) => {
    expect(whyNotBuilt(recorded(name), 'a.rs')).toEqual({ code, message: expect.stringContaining(says) });
  });
});

describe('whether a harness reads its input', () => {
  /** Replays 64 inputs, four of each length, on a function from an input to the edges that it hits. */
  function read(edges: (input: { length: number; byte: number }, run: number) => number[]) {
    const inputs = Array.from({ length: 64 }, (_, at) => ({
      length: at >> 2,
      byte: at,
      runs: [] as Set<number>[],
    }));
    const order = inputs
      .flatMap((input) => Array.from({ length: REPEATS }, () => ({ input, key: Math.random() })))
      .sort((a, b) => a.key - b.key);
    order.forEach(({ input }, run) =>
      input.runs.push(new Set([0, ...edges(input, run)].map((edge) => edge * 8))),
    );
    return analyseInputUse(inputs);
  }
  const noise = () =>
    Array.from({ length: 30 }, (_, at) => 100 + at).filter((_, at) => Math.random() < at / 30);
  function cached(key: 'length' | 'byte') {
    const known = new Set<number>();
    return read((input) => (known.size === known.add(input[key]).size ? [1] : [2, 3]));
  }

  test('one branch on one input is enough, even among noise', () => {
    expect(read(({ byte }) => [byte === 9 ? 1 : 2])).toEqual({
      use: 'steers',
      steeredEdges: 2,
      steadyShare: 1,
    });
    expect(read(({ byte }) => [byte % 2, ...noise()])).toMatchObject({ use: 'steers', steeredEdges: 1 });
  });

  test('chance, a clock and a warm-up are not the input', () => {
    for (let time = 0; time < 10; time++) expect(read(noise).use).toBe('ignored');
    expect(read(noise).steadyShare).toBeLessThan(0.5);
    expect(read((_, run) => [Math.floor(run / 640)]).use).toBe('ignored');
    expect(read((_, run) => (run < 100 ? [1] : [])).use).toBe('ignored');
  });

  test('its length is not its bytes', () => {
    expect(read(({ length }) => [length, ...noise()]).use).toBe('length');
    expect(cached('length').use).toBe('ignored');
  });

  test('to let fixed work run is not to steer it', () => {
    const work = Array.from({ length: 20 }, (_, at) => 10 + at);
    expect(read(({ byte }) => (byte % 2 ? work : [1])).use).toBe('switches');
    expect(read(({ byte }) => work.slice(0, 5 * (byte % 4))).use).toBe('steers');
  });

  test('a cache hides nothing', () =>
    expect(cached('byte')).toMatchObject({ use: 'steers', steadyShare: 1 }));

  test.each([
    ['fuzz_target!(|_text: String| { parse("a"); });', true],
    ['fuzz_target!(|_: &[u8]| { let _ = parse("a"); });', true],
    ['libfuzzer_sys::fuzz_target!(|mut data| { parse(&mut data); });', false],
    ['fuzz_target!(|_data: &[u8]| { parse(_data); });', false],
    ['// fuzz_target!(|old: &[u8]| {});\nfuzz_target!(|data: &[u8]| parse(data));', false],
  ])('%s drops its input: %s', (source, drops) => expect(dropsInput(source)).toBe(drops));
});

describe('the score', () => {
  const harness: FuzzHarness = { name: 'a', file: 'fuzz/a.js', engine: 'jazzer.js', home: 'fuzz' };
  function scored(
    { edges = 50, rate = 1001, use = 'steers', steadyShare = 1, steeredEdges = 1 } = {},
    more: HarnessObservations = {},
  ) {
    return judgeHarness(harness, {
      firstEdges: 5,
      trial: { runs: rate * 30, lastEdges: 5 + edges, runsPerSecond: rate, waitedShare: 0 },
      reading: { use: use as 'steers', steadyShare, steeredEdges },
      ...more,
    });
  }
  const stop = (isHarness: boolean, isMeant = false): FuzzerStop => ({
    crash: { kind: 'panic', message: 'no', frames: [] },
    place: { name: 'a.rs:1', isHarness, isMeant },
    atOnce: false,
    repeats: true,
  });
  const early = { trial: undefined, firstEdges: undefined, reading: undefined };

  test.each<[object, HarnessObservations, number[], number, string, string[]]>([
    [{}, {}, [20, 20, 40, 25, 15], 100, 'production-ready', []],
    [
      { edges: 49, rate: 1000 },
      {},
      [20, 20, 30, 20, 15],
      88,
      'production-ready',
      ['low_coverage', 'too_slow'],
    ],
    [
      { edges: 10, rate: 500 },
      {},
      [20, 20, 30, 10, 15],
      79,
      'production-ready',
      ['low_coverage', 'too_slow'],
    ],
    [{ edges: 9, rate: 501 }, {}, [20, 20, 10, 20, 15], 71, 'production-ready', ['low_coverage', 'too_slow']],
    [{ rate: 100 }, {}, [20, 20, 40, 0, 0], 67, 'needs-improvement', ['too_slow']],
    [{ use: 'ignored' }, {}, [20, 20, 0, 25, 15], 67, 'needs-improvement', ['ignores_input']],
    [{ use: 'length' }, {}, [20, 20, 0, 25, 15], 67, 'needs-improvement', ['ignores_input']],
    [{ use: 'switches' }, {}, [20, 20, 0, 25, 15], 67, 'needs-improvement', ['ignores_input']],
    [{ use: 'compared' }, {}, [20, 20, 0, 25, 15], 67, 'needs-improvement', ['low_coverage']],
    [{ steadyShare: 0.89, steeredEdges: 50 }, {}, [20, 20, 40, 25, 10], 96, 'production-ready', ['unsteady']],
    [{ steadyShare: 0.49 }, {}, [20, 20, 10, 25, 5], 67, 'needs-improvement', ['low_coverage', 'unsteady']],
    [{}, { stop: stop(false) }, [20, 20, 40, 25, 10], 96, 'production-ready', ['bug_found']],
    [{}, { stop: stop(true, true) }, [20, 20, 40, 25, 5], 92, 'production-ready', ['check_failed']],
    [
      {},
      { stop: stop(false), reading: undefined },
      [20, 20, 0, 25, 5],
      58,
      'needs-improvement',
      ['bug_found'],
    ],
    [{}, { stop: stop(true) }, [20, 20, 0, 0, 0], 33, 'needs-improvement', ['harness_crashes']],
    [{}, { ...early, stop: stop(true) }, [20, 0, 0, 0, 0], 17, 'broken', ['harness_crashes']],
    [
      {},
      { ...early, refusal: { code: 'does_not_compile', message: '' } },
      [0, 0, 0, 0, 0],
      0,
      'broken',
      ['does_not_compile'],
    ],
  ])('%#: %j', (trial, more, points, total, verdict, codes) => {
    const result = scored(trial, more);
    expect([result.score?.parts.map((part) => part.points), result.score?.total, result.verdict]).toEqual([
      points,
      total,
      verdict,
    ]);
    expect(result.reasons.map(({ code }) => code)).toEqual(codes);
  });

  test('a whole trial that cannot be replayed decides nothing', () => {
    expect(scored({}, { reading: undefined })).toMatchObject({ verdict: 'undecided', score: null });
  });

  test("advice has the form of a lane's", () => {
    expect(adviceOn(scored({ rate: 600 }))).toMatch(
      /^fuzz\/a\.js: production-ready\n\ntoo_slow: It makes 600 runs .*\n\nThis harness scores 96 of 100\.\n- compiles: 20 of 20 \(/,
    );
  });
});

describe('a project', () => {
  test('its harnesses are found, and nothing else is', async () => {
    const dir = writeFiles(tempDir(), {
      'a.fuzz.js': 'module.exports = { other, fuzz };',
      'b.mjs': 'export async function fuzz(data) {',
      'dist/c.js': 'exports.fuzz = fuzz;',
      'c.ts': 'export function fuzz(data: Buffer) {}',
      'd.ts': 'export const fuzz = (data: Buffer) => {};',
      'e.test.js': 'it.fuzz("x", (data) => {});',
      'fuzzy.js': 'module.exports = { defuzz, fuzzy };',
      'node_modules/x/index.js': 'exports.fuzz = () => {};',
      'crate/fuzz/Cargo.toml': '[[bin]]\nname = "renamed"\npath = "./fuzz_targets/f.rs"',
      'crate/fuzz/fuzz_targets/f.rs': '',
      'crate/fuzz/fuzz_targets/unlisted.rs': 'fuzz_target!(|data| {});',
      'crate/fuzz/fuzz_targets/common.rs': 'pub fn help() {}',
    });
    const { harnesses, warnings } = await findHarnesses(dir);
    expect(harnesses.map(({ name }) => name)).toEqual(['a', 'b', 'renamed', 'unlisted', 'c']);
    expect(warnings).toEqual([
      expect.stringMatching(/^e\.test\.js .*Jest/),
      expect.stringMatching(/^d\.ts .*Build/),
    ]);
  });

  test('its copy has its own files and lock, and reaches what lies around it', async () => {
    const around = writeFiles(tempDir(), {
      'Cargo.lock': 'lock',
      'sibling/lib.rs': 'near',
      'app/.gitignore': 'dist',
      'app/dist/a.js': 'built',
      'app/node_modules/x/index.js': '',
      'app/target/CACHEDIR.TAG': '',
    });
    const copy = await mirror(join(around, 'app'), tempDir(), new AbortController().signal);
    expect(readdirSync(copy).sort()).toEqual(['.gitignore', 'dist', 'node_modules']);
    expect(readFileSync(`${copy}/../sibling/lib.rs`, 'utf8')).toBe('near');
    expect(['dist/a.js', '../Cargo.lock'].map((path) => lstatSync(join(copy, path)).isFile())).toEqual([
      true,
      true,
    ]);
  });

  const cli = workspace();

  test('missing tools decide nothing, even of a harness that would not compile', async () => {
    const dir = tempDir();
    for (const language of ['js', 'rust'] as const) writeProject(language, join(dir, language));
    const { code, json } = await cli.run(['harness', dir, '--target', 'no_compile'], {
      env: { ...onlyNode(), NODE_PATH: '' },
    });
    const undecided = (says: string) => ({
      verdict: 'undecided',
      score: null,
      reasons: [{ code: 'toolchain_missing', message: expect.stringContaining(says) }],
    });
    expect([code, json.harnesses]).toMatchObject([3, [undecided('npm install'), undecided('rustup')]]);
    expect(readdirSync(dir).sort()).toEqual(['feedback-summary.md', 'harness-evaluation.json', 'js', 'rust']);
    expect(JSON.parse(readFileSync(join(dir, 'harness-evaluation.json'), 'utf8'))).toEqual(json);
  });

  test.each([
    [[tempDir()], 'has no fuzz harness'],
    [[js, '--target', 'god'], 'has no harness god. It has cached, '],
    [[js, '--out', join(js, 'package.json')], 'Nothing can be written'],
  ])('bad usage %#', async (args, says) => {
    expect(await cli.run(['harness', ...args])).toMatchObject({
      code: 2,
      json: { error: expect.stringContaining(says) },
    });
  });
});
