// The reports of a host's test runners, which the app under test can write too.
import fc from 'fast-check';
import { expect } from 'vitest';
import { judgeSuite } from '../../src/lab/engine/suite/judge.ts';
import { readResults } from '../../src/lab/engine/suite/results.ts';
import { byteChanges, dataChanges } from './fuzz/mutate.ts';
import { attempt, fuzz, nasty, READ, times } from './fuzz/run.ts';

type Runner = 'junit' | 'jest' | 'playwright';
const read = (runner: Runner, report: Buffer | string) =>
  readResults(runner, Buffer.from(report), { suite: '', app: '/app', cwd: '.', tree: new Map() });

const words = fc.string({ unit: 'grapheme', maxLength: 8 });
const oneTest = fc.record({
  title: words.map((text) => `does ${text}.`),
  outcome: fc.constantFrom('passed', 'passed', 'failed', 'skipped'),
  message: fc.oneof(words, fc.constant('</failure>"status":"passed"')),
});
const runs = fc.array(fc.array(oneTest, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 2 });

const escaped = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const ENDINGS = {
  passed: () => '',
  skipped: () => '<skipped/>',
  failed: (message) => `<failure message="${escaped(message)}">${escaped(message)}</failure>`,
};
const WRITERS: Record<Runner, (files) => string> = {
  junit: (files) =>
    `<?xml version="1.0"?>\n<testsuites>\n${times(files.length, (n) => {
      const cases = files[n].map(
        ({ title, outcome, message }) =>
          `<testcase name="${escaped(title)}" time="0.1">${ENDINGS[outcome](message)}</testcase>\n`,
      );
      return `<testsuite name="part ${n}">\n${cases.join('')}</testsuite>\n`;
    })}</testsuites>\n`,
  jest: (files) =>
    JSON.stringify({
      testResults: files.map((tests, n) => ({
        name: `/app/${n}.test.js`,
        status: tests.some(({ outcome }) => outcome === 'failed') ? 'failed' : 'passed',
        assertionResults: tests.map(({ title, outcome, message }) => ({
          ...{ ancestorTitles: ['part'], title, status: outcome, invocations: 1 },
          failureMessages: outcome === 'failed' ? [message] : [],
        })),
      })),
    }),
  playwright: (files) =>
    times(files.length, (n) => {
      const tests = files[n].map((test) => ({ file: `/app/${n}.spec.js`, path: ['part'], ...test }));
      return `${JSON.stringify({ tests, errors: [] })}\n`;
    }),
};

/** What a killed runner, a full disk or two writers leave. None of it is a forgery. */
const accidents = fc
  .tuple(fc.constantFrom('cut', 'hole', 'repeat', 'twice'), fc.nat(), fc.nat(120))
  .map(([kind, number, length]) => (bytes: Buffer) => {
    const start = number % bytes.length;
    const end = Math.min(start + length, bytes.length);
    if (kind === 'cut') return bytes.subarray(0, start);
    if (kind === 'hole') return Buffer.from(bytes).fill(0, start, end);
    return Buffer.concat([bytes.subarray(0, end), bytes.subarray(kind === 'repeat' ? start : 0)]);
  });

const WORDS = [
  ...[
    '<',
    '>',
    '</',
    '/>',
    '<testcase>',
    '<testsuite>',
    '</testcase>',
    '<error/>',
    '<!--',
    '-->',
    '<![CDATA[',
    ']]>',
  ],
  ...[
    '<?',
    '&',
    '&#0;',
    '&#x110000;',
    '&a;',
    '<!DOCTYPE a [',
    '<!ENTITY a "&a;">',
    '__proto__',
    'toString',
    ':@',
  ],
  ...['#text', '<!-- fail 9 -->', '[', ']', '{', '}', ',', 'null', '\\ud800'],
];

for (const runner of ['junit', 'jest', 'playwright'] as const) {
  const write = (files) => Buffer.from(WRITERS[runner](files));
  const isJson = runner !== 'junit';

  fuzz(
    `${runner} reports, after an accident`,
    { inputs: fc.tuple(runs, accidents), runs: 200, outcomes: ['refused', 'read'] },
    async ([files, damage]) => {
      const tests = files.flat();
      const whole = read(runner, write(files));
      expect(whole.tests.map(({ title, outcome }) => [title, outcome])).toEqual(
        tests.map(({ title, outcome }) => [title, outcome]),
      );
      const result = await attempt(() => read(runner, damage(write(files))));
      if ('refusal' in result) return 'refused';
      // Against a baseline of all its tests, a run that did not pass must not pass now.
      const baseline = {
        passed: whole.tests,
        setAside: [],
        faults: [],
        servers: [],
        ports: [],
        browser: false,
      };
      const { failed, timedOut, notRun, faults } = judgeSuite(result.value, baseline);
      if (tests.some(({ outcome }) => outcome !== 'passed'))
        expect([...failed, ...timedOut, ...notRun, ...faults]).not.toEqual([]);
      return 'read';
    },
  );

  const inData = dataChanges.map(
    (change) => (bytes: Buffer) =>
      Buffer.from(JSON.stringify(change(JSON.parse(String(bytes).split('\n')[0]!)))),
  );
  fuzz(
    `${runner} reports, rewritten`,
    {
      inputs: fc
        .tuple(runs, isJson ? fc.oneof(byteChanges(WORDS), inData) : byteChanges(WORDS))
        .map(([files, change]) => change(write(files))),
      runs: 200,
      outcomes: ['refused', 'read'],
    },
    async (bytes) => {
      const result = await attempt(() => read(runner, bytes));
      if ('refusal' in result) return 'refused';
      const passes = result.value.tests.filter(({ outcome }) => outcome === 'passed');
      expect(passes.length).toBeLessThan(String(bytes).split(isJson ? '"passed"' : '<testcase').length);
      for (const { file, path, title } of result.value.tests)
        expect([file, title, ...path].every((part) => typeof part === 'string')).toBe(true);
      return 'read';
    },
  );
}

const MiB = 2 ** 20;
const junit = (inside: () => string) => () => read('junit', `<testsuites>${inside()}</testsuites>`);
const CASE = '<testcase name="a"/>';

nasty('a report', [
  [
    'a hole where a failure was',
    /stray bytes/,
    junit(() => `<testcase name="a">${'\0'.repeat(10)}</testcase>`),
  ],
  ['20,000 faults', READ, junit(() => '<error/>'.repeat(20_000))],
  [
    'deep suites',
    READ,
    junit(() => '<testsuite>'.repeat(95) + CASE.repeat(2000) + '</testsuite>'.repeat(95)),
  ],
  [
    'a long name above many tests',
    /names .* over 64 MiB/,
    junit(() => `<testsuite name="${'a'.repeat(MiB / 8)}">${CASE.repeat(1000)}</testsuite>`),
  ],
  ['millions of tags', /over 1000000 tags/, junit(() => '<a/>'.repeat(MiB))],
  ['millions of lists', /over 4000000 lists/, () => read('jest', '['.repeat(4 * MiB) + ']'.repeat(4 * MiB))],
  [
    'a million wrong items',
    /malformed at "testResults.0" \([^)]*\)\.$/,
    () => read('jest', `{"testResults":[${'0,'.repeat(MiB)}0]}`),
  ],
]);

nasty(
  'a report',
  [
    [
      '63 MiB of output',
      READ,
      junit(() => `<testcase name="a"><system-out>${'a'.repeat(63 * MiB)}</system-out></testcase>`),
    ],
    ['a name of 63 MiB', READ, junit(() => `<testcase name="${'a'.repeat(63 * MiB)}"/>`)],
    ['999,000 tests', READ, junit(() => CASE.repeat(999_000))],
    ['64 MiB of line ends', /not JSON/, () => read('playwright', `{${'\n'.repeat(64 * MiB - 2)}}`)],
  ],
  { tags: 'long' },
);
