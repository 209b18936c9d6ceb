// The clean, buggy and fixed stages, on the three copies of a quick qualification.
import { expect, test, vi } from 'vitest';
import { caseFile, checksFile, DETECTS, fixTo, hostFile, SERVER } from '../support/fixtures.ts';
import { bugOf, expectVerdict, gate, NO_PROBES, qualifier } from '../support/qualify.ts';

const lab = qualifier();

const withChecks = (more: string, detects: object[] = DETECTS) => ({
  'checks/search.spec.ts': checksFile(more),
  'case.yaml': caseFile({ detects }),
});

test('a draft with no probes qualifies: odd titles, and a 500 that was declared', async () => {
  const title = `answers [200] to "FIG" (it's $1.*) 🍐`;
  const ended = await lab.quick({
    case: {
      ...NO_PROBES,
      ...bugOf('/[A-Z]/.test(query) ? query.lower() : query.trim()'),
      'checks/search.spec.ts': checksFile(
        `test.describe('status', () => test(${JSON.stringify(title)}, async ({ request }) => {
          expect((await request.get('/items?q=FIG')).status(), 'the search works').toBe(200);
        }));`,
      ),
      'case.yaml': caseFile({
        signature: {
          inputs: 'GET /items?q=APPLE',
          precondition: 'cold',
          assertion_that_fails: 'the apple is found',
          actual_output: 'status 500',
          env: 'any',
        },
        detects: [
          { check: title, fails_with: 'the search works', received: 500 },
          ...DETECTS.map(({ check, fails_with }) => ({ check, fails_with })),
        ],
      }),
    },
  });
  expectVerdict(ended, 'qualified');
  expect(ended.json).toMatchObject({
    profile: 'quick',
    copies: ['clean', 'buggy', 'fixed'].map((state) => ({ state, rounds: 1 })),
  });
});

test('the app knows itself by the address that the checks use, with a worker fixture in one file', async () => {
  const ended = await lab.quick({
    host: { 'src/server.js': SERVER.replace('{ ok: true }', 'process.env.BASE_URL') },
    case: {
      'checks/address.spec.ts': `import { expect, test as base } from '@playwright/test';
        const test = base.extend({ path: [({}, use) => use('/health'), { scope: 'worker' }] });
        test('has one address', async ({ request, baseURL, path }) => {
          expect(await (await request.get(path)).json()).toBe(baseURL);
        });`,
    },
  });
  expectVerdict(ended, 'qualified');
});

test('--cold builds each copy anew, one at a time', { tags: 'long' }, async () => {
  const ended = await lab.quick(
    { host: { 'bugwalk.yaml': hostFile({ build: 'true' }) } },
    '--cold',
    '--jobs',
    '3',
  );
  expectVerdict(ended, 'qualified');
  const { job } = ended.json;
  const own = <T extends { copy: string }>(events: T[]) =>
    events.filter(({ copy }) => !/^baseline/.test(copy));
  const built = own(await lab.events(job, 'phase_ended')).filter(({ phase }) => phase === 'build');
  const order = built.map(({ copy }) => copy);
  expect(order.toSorted()).toEqual(['buggy', 'clean', 'fixed']);
  const turns = own([...(await lab.events(job, 'copy_started')), ...(await lab.events(job, 'copy_ended'))]);
  expect(turns.sort((a, b) => a.seq - b.seq).map(({ copy }) => copy)).toEqual(
    order.flatMap((copy) => [copy, copy]),
  );
});

test('install_failed', async () => {
  const ended = await lab.quick({
    host: { 'bugwalk.yaml': hostFile({ install: 'echo no such package; exit 7' }) },
  });
  expect(expectVerdict(ended, 'invalid', 'install_failed')).toMatch(
    /with 7[^]*no such package[^]*Mend `install`/,
  );
});

test('build_failed, on buggy', async () => {
  const ended = await lab.quick({
    host: { 'bugwalk.yaml': hostFile({ build: 'node --check src/search.js' }) },
    case: bugOf('query.trim('),
  });
  expect(expectVerdict(ended, 'invalid', 'build_failed')).toMatch(/^On buggy: [^]*SyntaxError/);
});

test('start_failed, on fixed', async () => {
  const ended = await lab.quick({ case: { 'fix.patch': fixTo('query', "throw new Error('no start');\n") } });
  expect(expectVerdict(ended, 'invalid', 'start_failed')).toMatch(/^On fixed: [^]*no start/);
});

test('test_not_run: a check skips itself on buggy', async () => {
  const skips = `test('skips', async ({ request }) => test.skip(!(await find(request, 'PEAR')).length));`;
  const ended = await lab.quick({ case: withChecks(skips) });
  expect(expectVerdict(ended, 'invalid', 'test_not_run')).toMatch(/^On buggy: .*skips/);
});

test('suite_fails_without_bug and checks_fail_without_bug: a fix.patch that is wrong', async () => {
  const ended = await lab.quick({ case: { 'fix.patch': fixTo('query.toUpperCase()') } });
  const text = expectVerdict(ended, 'rejected', 'suite_fails_without_bug', 'checks_fail_without_bug');
  expect(text).toMatch(/^On fixed: .*finds one/);
});

test('the earliest stage decides, though a later one fails first', async () => {
  const { checks, open } = gate();
  const dir = lab.write({
    case: {
      ...bugOf('query.trim('),
      'checks/search.spec.ts': `${checks}test('is wrong', () => expect(1).toBe(2));`,
    },
  });
  const running = lab.start(['qualify', dir, '--quick', '--jobs', '2', '--json']);
  await vi.waitUntil(() => /^ +buggy /m.test(running.stderr()), { timeout: 200_000 }).finally(open);
  const ended = await running.done;
  expect(expectVerdict(ended, 'rejected', 'checks_fail_without_bug')).toMatch(/^On clean: .*is wrong/);
  const endings = await lab.events(ended.json.job, 'copy_ended');
  expect(endings.find(({ copy }) => !copy.startsWith('baseline'))).toMatchObject({
    copy: 'buggy',
    status: 'failed',
  });
});

test('undeclared_failure: a TypeError on the declared line, other words, another value', async () => {
  const ended = await lab.quick({
    case: withChecks(
      `test('crashes', async ({ request }) => {
        expect((await find(request, 'PEAR'))[0].length, 'matches in any case').toBe(4);
      });
      test('crashes while it retries', async ({ request }) => {
        const found = await find(request, 'PEAR');
        await expect(() => expect(found[0].length).toBe(4), 'matches in any case').toPass({ timeout: 1000 });
      });`,
      [
        { ...DETECTS[0], received: '["pear"]' },
        { ...DETECTS[1], fails_with: 'await find(request' },
        ...['crashes', 'crashes while it retries'].map((check) => ({
          check,
          fails_with: 'matches in any case',
        })),
      ],
    ),
  });
  const text = expectVerdict(ended, 'invalid', ...Array<'undeclared_failure'>(4).fill('undeclared_failure'));
  expect(text).toMatch(
    /does not receive \["pear"\][^]*does not hold[^]*ends in an error[^]*ends in an error/,
  );
});

test('undeclared_failure: a 500 where a wrong value was declared', async () => {
  const detects = DETECTS.map(({ check, fails_with }) => ({ check, fails_with }));
  const ended = await lab.quick({
    case: { ...bugOf('/[A-Z]/.test(query) ? query.lower() : query.trim()'), ...withChecks('', detects) },
  });
  expect(expectVerdict(ended, 'invalid', 'undeclared_failure', 'undeclared_failure')).toContain(
    'answers 500',
  );
});

test('undeclared_failure: a 500 in a hook before the check, and a connection that the app drops', async () => {
  const wrong = (what: string) => `expect(await find(request, 'PEAR'), '${what}').toEqual(['pear'])`;
  const ended = await lab.quick({
    case: {
      ...bugOf("query === 'A' ? query.lower() : query === 'B' ? process.exit() : query.trim()"),
      ...withChecks(
        `test.describe('set up', () => {
          test.beforeAll(({ request }) => request.get('/items?q=A'));
          test('after a hook', async ({ request }) => ${wrong('hook')});
        });
        test.describe('last', () => {
          test.describe.configure({ mode: 'parallel' });
          test('after a crash', async ({ request }) => {
            expect(await find(request, 'B').catch(() => 'nothing'), 'with no 500').toEqual([]);
          });
        });`,
        [
          ...DETECTS,
          { check: 'after a hook', fails_with: 'hook' },
          { check: 'after a crash', fails_with: 'with no 500' },
        ],
      ),
    },
  });
  expect(expectVerdict(ended, 'invalid', 'undeclared_failure', 'undeclared_failure')).toMatch(
    /answers 500[^]*drops a connection/,
  );
});

test('checks that count rounds, by any means in their runner, cannot tell the bug from clean code', async () => {
  const counts = {
    global: '(globalThis.count = (globalThis.count ?? 0) + 1)',
    file: "(appendFileSync('count', 'x'), statSync('count').size)",
    title: 'Number(test.info().titlePath[1])',
  };
  const checks = Object.entries(counts).map(
    ([name, count]) => `test('${name}', () => expect(${count}, 'is not the second').not.toBe(2));`,
  );
  const ended = await lab.quick(
    {
      case: {
        'checks/search.spec.ts': `import { appendFileSync, statSync } from 'node:fs';
          import { expect, test } from '@playwright/test';
          test('control', () => {});
          ${checks.join('\n')}`,
        'case.yaml': caseFile({
          detects: Object.keys(counts).map((check) => ({ check, fails_with: 'is not the second' })),
        }),
      },
    },
    '--jobs',
    '1',
  );
  expectVerdict(ended, 'rejected', ...Array<'bug_not_detected'>(3).fill('bug_not_detected'));
});

test('bug_not_detected', async () => {
  const ended = await lab.quick({ case: bugOf("query === 'PEAR' ? query : query.trim().toLowerCase()") });
  expect(expectVerdict(ended, 'rejected', 'bug_not_detected')).toContain('"finds a capital initial"');
});

test('control_fails', async () => {
  expect(expectVerdict(await lab.quick({ case: bugOf('query') }), 'rejected', 'control_fails')).toContain(
    'keeps what is added',
  );
});
