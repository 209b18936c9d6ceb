// Bug reports as people paste them, from their bytes to the code of a check.
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { missingFrom } from '../../src/lab/authoring/reproduce/extract.ts';
import { checkCode, draftCode } from '../../src/lab/authoring/reproduce/plan-code.ts';
import { planByRules } from '../../src/lab/authoring/reproduce/plan.ts';
import { readReport } from '../../src/lab/authoring/reproduce/read.ts';
import { requestsIn } from '../../src/lab/authoring/reproduce/requests.ts';
import { decodeText } from '../../src/lab/core/util/decode.ts';
import { LONGEST_REPORT } from '../../src/lab/source/report/pasted.ts';
import { Redactor } from '../../src/lab/source/report/redact.ts';
import { workspace } from '../support/cli.ts';
import { mutated } from './fuzz/mutate.ts';
import { attempt, fuzz, hurry, IS_SCALED, nasty, READ, times } from './fuzz/run.ts';

const form = (steps: string, expected: string, actual: string) =>
  `Adding a task goes wrong for me\n\n### Steps to reproduce\n\n${steps}\n\n### Expected behavior\n\n${expected}\n\n### Actual behavior\n\n${actual}\n`;
const SAMPLES = [
  form(
    `\`\`\`\ncurl -X POST 'http://localhost:3000/tasks?a=b' -H 'X-A: b' -d '{"title":"a"}'\n\`\`\``,
    'A 201.',
    'A 500.',
  ),
  form(
    '1. POST /tasks with {"title": "a", "tags": [1]}\n2. GET /tasks',
    '`[{"title": "a"}]`',
    'It gives `[]`.',
  ),
  'When I call GET /items?q=PEAR I get a 500, but it should give 200.\n\nTypeError: no such thing\n    at f (/home/ada/a.js:1:2)\n\nNode 20.1, ada@corp.io',
  '> h2. Steps\n> {code}\n> $ curl -i localhost:80/a\n> HTTP/1.1 500 Oops\n> {code}\n> *Expected*\n> {{status 200}}\n',
];
const WORDS = [
  ...[
    'curl ',
    'curl -',
    ' -d ',
    'GET /',
    'POST /a',
    '\nA: json',
    '```',
    '`',
    '~~~\n',
    '<!--',
    '{{',
    '[',
    '{"a":',
    '${',
    '*/',
  ],
  ...[
    '# ',
    '> ',
    '*',
    '-',
    '.',
    ',',
    'a',
    '1',
    '://',
    '@',
    '%',
    '^"',
    '$(',
    'token=',
    'cookie: ',
    'a=b; ',
    'eyJ',
    'Error: ',
  ],
  ...['at ', 'should ', 'instead of ', '\xe2\x80\x9c', '-----BEGIN PRIVATE KEY-----'],
];

function read(pasted: string) {
  const { report, title, byRules } = readReport(pasted, new Redactor());
  const blank = { inputs: '', assertion_that_fails: '', actual_output: '' };
  const signature = { ...blank, precondition: 'cold', env: 'any', ...byRules };
  const plan = missingFrom(byRules).length ? undefined : planByRules(signature);
  return { report, title, signature, plan, code: plan ? checkCode(plan, false) : draftCode(signature) };
}

/** What a check's code sends, when it is run with stand-ins for Playwright. */
async function sentBy(code: string) {
  const sent: unknown[] = [];
  const fetch = (url, { method, data = '' }) => {
    sent.push([method, url, data]);
    return { status() {}, json() {} };
  };
  const named = ['get', 'head', 'post', 'put', 'patch', 'delete'].map((name) => [
    name,
    (url, options) => fetch(url, { ...options, method: name.toUpperCase() }),
  ]);
  await runInNewContext(code.replace(/^import .*/, ''), {
    test: (_, body) => body({ request: { fetch, ...Object.fromEntries(named) } }),
    expect: () => ({ toEqual() {}, toBeLessThan() {} }),
    Buffer: { from: (text) => text },
  }).catch((error) => expect(error.message).toBe('This check has no assertion yet.'));
  return sent;
}

const SECRET = 'Zq7vX2pLw9Kd';

fuzz(
  'pasted reports, damaged',
  { inputs: mutated(SAMPLES, WORDS), runs: 250, outcomes: ['planned', 'drafted', 'refused'] },
  async (bytes) => {
    const result = await attempt(() =>
      read(`password=${SECRET}\n${decodeText(bytes)}\nThat is ${SECRET} again.`),
    );
    if ('refusal' in result) return 'refused';
    const { signature, plan, code } = result.value;
    expect(JSON.stringify(result.value)).not.toContain(SECRET);
    // The report's words reach the check as data, and never as code or as another server's address.
    const spelt = requestsIn(signature.inputs).map(({ method, url, body }) => [method, url, body]);
    const sent = await sentBy(code);
    expect(spelt).toEqual(plan ? sent : expect.arrayContaining(sent));
    for (const [, url] of sent) expect(new URL(url, 'http://app').host).toBe('app');
    return plan ? 'planned' : 'drafted';
  },
);

const word = fc.constantFrom(...WORDS, ' ', '\n', '"', "'", '\\');
fuzz(
  'pasted reports, of one thing repeated',
  { inputs: fc.tuple(word, word, word, word), runs: 60, outcomes: ['read'] },
  async ([start, a, b, end]) => {
    const text = start + (a + b).repeat((IS_SCALED ? 10_000 : 2000) / (a + b).length) + end;
    const result = await attempt(() => read(form(text, text, text)));
    if ('refusal' in result) return 'refused';
    expect(result.value.title).toBe('Adding a task goes wrong for me');
    return 'read';
  },
);

test('a request with forty headers and no body is read', () => {
  const headers = times(40, (n) => `\nX-${n}: application/json `);
  const { signature } = read(form(`POST /tasks HTTP/1.1${headers}\n\nThat is all.`, 'A 201.', 'A 500.'));
  expect(requestsIn(signature.inputs)).toMatchObject([{ method: 'POST', url: '/tasks', body: '' }]);
});

test('a body after a label is taken whole', () => {
  expect(requestsIn('POST /tasks\nAccept: */*\nBody: {"a": {"b": 1}}\nThanks')[0]?.body).toBe(
    '{"a": {"b": 1}}',
  );
});

test('a secret of any length is replaced, also where it has no label', () => {
  const secret = times(10_000, (n) => `k${n}`);
  const { report } = read(`token=${secret}\n\nI sent ${secret} and more.`);
  expect(report).toHaveLength(2 * secret.length + 25);
  expect(report).not.toContain('k5000k5001');
});

test('standard input is refused at the limit, before it ends', async () => {
  const { child, done } = workspace().start(['reproduce', '-', '--host', 'task-report'], {
    input: Buffer.alloc(2 ** 26, 'a'),
  });
  expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining('over 200000 characters') });
  expect(child.stdin.errored).toMatchObject({ code: 'EPIPE' });
});

const DEEP = '['.repeat(20_000) + ']'.repeat(20_000);
const filled = (unit: string) => unit.repeat((LONGEST_REPORT - 1000) / unit.length);

nasty('a pasted report', [
  [
    'deep JSON that is expected',
    READ,
    () => read(form('GET /a', `\`${DEEP}\``, 'A 500 error.').replace('A 500 error.', '`[1]`')),
  ],
  ['a line of spaces', READ, () => read(`It fails${' '.repeat(50_000)}badly.`)],
  ['an address of dots', READ, () => read(`GET /${'.'.repeat(50_000)}a`)],
  [
    'a long log',
    READ,
    () => read(form('GET /a', 'A 200.', filled('12:00:01 INFO GET /a 200 {"ms": 3}\n    at f (a.js:1:2)\n'))),
  ],
  [
    'open quotes',
    /takes too long/,
    () => (hurry('pastedSeconds'), read(form('GET /a', 'A 200.', filled('“')))),
  ],
]);
