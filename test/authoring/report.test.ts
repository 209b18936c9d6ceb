import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hintsIn, leaksIn, wrongValues } from '../../src/lab/authoring/bug-report/check.ts';
import { distinctivePhrases } from '../../src/lab/authoring/bug-report/phrases.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { assertedIn } from '../../src/lab/engine/checks/asserted.ts';
import { tempDir } from '../support/cli.ts';
import { answer, PAGE, REPORT } from '../support/evidence.ts';
import { BUGGY, caseFile, caseFiles, CLEAN, DETECTS, writeTinyCase } from '../support/fixtures.ts';
import { found, MALFORMED, QUOTA_SPENT, RATE_LIMITED } from '../support/tavily.ts';
import { withVendors } from '../support/vendors.ts';

const reportIn = (dir) => readFileSync(join(dir, 'report.md'), 'utf8');

test(
  'a model writes from the symptom alone, and the certificate has its cost and the search',
  { tags: 'long' },
  async () => {
    const { case: dir } = writeTinyCase(tempDir());
    const wrongNumber = { ...REPORT, story: 'All 17 of my searches came back empty.' };
    const { run, provider, tavily } = await withVendors(
      [{ status: 429, headers: { 'retry-after': '0' } }, answer(wrongNumber), answer(REPORT)],
      [found(), found(PAGE), QUOTA_SPENT, found()],
    );
    const { code, json } = await run(['report', dir, '--model', 'small']);
    expect([code, json.outcome, json.leaks]).toEqual([0, 'written', []]);
    expect(reportIn(dir)).toMatch(/^# My search[^]*GET \/items\?q=PEAR[^]*`\["pear"\]`[^]*`\[\]`/);
    expect(readFileSync(json.backup, 'utf8')).toBe(caseFiles()['report.md']);
    expect(provider.requests[2].messages.at(-1).content).toContain('The number 17');
    expect(JSON.stringify(provider.requests)).not.toMatch(
      /toLowerCase|search\.js|finds capitals|matches in any case|Plum/,
    );
    expect(tavily.queries).toEqual([]);

    expect((await run(['report', dir, '--search'])).json.wording.outcome).toBe('match');
    expect(tavily.queries).toEqual(
      Array(3).fill(
        expect.objectContaining({ exact_match: true, query: expect.stringMatching(/^"[^"]+"$/) }),
      ),
    );
    expect((await run(['report', dir, '--search'])).json.wording.outcome).toBe('match');

    expect((await run(['qualify', dir])).json.verdict).toBe('qualified');
    const out = join(tempDir(), 'export');
    expect((await run(['export', dir, '--out', out])).json.error).toContain(PAGE.url);
    expect((await run(['export', dir, '--out', out, '--accept-match'])).code).toBe(0);
    expect((await run(['verify', out])).code).toBe(0);
    const { payload } = JSON.parse(readFileSync(join(out, 'certificate.json'), 'utf8'));
    expect(JSON.parse(Buffer.from(payload, 'base64').toString()).predicate).toMatchObject({
      models: [{ id: 'small-1', roles: ['report writer'], usd: 0.0004 }],
      spendUsd: 0.0404,
      wording: { outcome: 'match' },
    });
    expect(readFileSync(join(out, 'certificate.html'), 'utf8')).toContain('tests wording, not novelty');
  },
);

test('a report that leaks twice is refused, and the model is not told what leaked', async () => {
  const { case: dir } = writeTinyCase(tempDir());
  const leaking = (name) => answer({ ...REPORT, story: `It must be in ${name}.` });
  const { run, provider } = await withVendors([
    leaking('the part that finds capitals'),
    leaking('search.js'),
  ]);
  const { code, json } = await run(['report', dir, '--model', 'small']);
  expect([code, json.outcome]).toEqual([1, 'refused']);
  expect(json.faults[0]).toContain('src/search.js');
  expect(provider.requests).toHaveLength(2);
  expect(provider.requests[1].messages.at(-1).content).not.toContain('capitals');
  expect(reportIn(dir)).toBe(caseFiles()['report.md']);
});

test('with no model a report stands, and an empty one gets the template', async () => {
  const { run } = await withVendors([]);
  expect((await run(['report', writeTinyCase(tempDir()).case])).json.outcome).toBe('unchanged');
  const { case: empty } = writeTinyCase(tempDir(), { case: { 'report.md': '' } });
  expect((await run(['report', empty])).json).toMatchObject({
    outcome: 'written',
    backup: null,
    settledUsd: 0,
  });
  expect(reportIn(empty)).toMatch(/GET \/items\?q=PEAR[^]*to be `\["pear"\]`\. I got `\[\]`/);

  const { case: lone } = writeTinyCase(tempDir(), {
    case: { 'report.md': '', 'case.yaml': caseFile({ detects: [DETECTS[0]] }) },
  });
  expect((await run(['report', lone])).json.error).toContain('a fix could hard-code them');
});

test.each([
  ['three empty answers', [found()], {}, 'clear', 0],
  ['a 429 that passes', [RATE_LIMITED, found()], {}, 'clear', 0],
  ['one spent quota', [found(), found(), QUOTA_SPENT], {}, 'not_checked', 3],
  ['malformed JSON', [MALFORMED, found()], {}, 'not_checked', 3],
  ['a reply with no list', [{ status: 200, body: { images: [] } }], {}, 'not_checked', 3],
  ['a wrong key', [found()], { key: 'tvly-wrong-key' }, 'not_checked', 3],
  ['no key', [found()], { key: '' }, 'not_checked', 3],
])('the wording after %s', async (_, replies, options, outcome, code) => {
  const { run } = await withVendors([], replies);
  const result = await run(['report', writeTinyCase(tempDir()).case, '--search'], options);
  expect([result.json.wording.outcome, result.code]).toEqual([outcome, code]);
});

test('each value must be the recorded one, in its own role', () => {
  const symptom = {
    requests: ['GET /days?from=2026-03-02&page=2'],
    replies: [],
    expected: '[3, 2, 1]',
    observed: '[1, 3, 2]',
  };
  const right = {
    title: 'Wrong days',
    story: 'I asked for page two, from 2 March 2026.',
    subject: 'the counts',
    expected: '`[3,2,1]`',
    observed: '[1, 3, 2]',
  };
  const faults = (changes) => wrongValues({ ...right, ...changes }, symptom).join(' ');
  expect(faults({})).toBe('');
  expect(faults({ expected: right.observed, observed: right.expected })).toMatch(
    /`expected` must.*`observed` must/,
  );
  for (const observed of ['[1, 2, 3]', '["1", "3", "2"]', '[-1, 3, 2]'])
    expect(faults({ observed })).toContain('`observed` must');
  expect(faults({ story: 'My notes say [1, 3, 2].' })).toContain('only as `observed`');
  expect(faults({ title: 'Shows 2 instead of 3' })).toContain('may not say which value');
  for (const number of ['Seven', 'twenty', '-2', '2.3'])
    expect(faults({ title: `${number} days` })).toContain('The number');
});

test('leaks are refused, and hints are flagged', () => {
  const secrets = {
    clean: treeOf({ 'src/search.js': CLEAN, 'src/other.js': '' }),
    buggy: treeOf({ 'src/search.js': BUGGY, 'src/other.js': '' }),
    checks: treeOf({}),
    titles: ['Finds capitals'],
    isSource: () => true,
    visible: '',
  };
  for (const text of [
    'See other.js',
    'matchingItems fails',
    'no toLowerCase',
    'see Src/Search',
    'it calls trim() alone',
    'const wanted = query.trim();',
    'it finds  capitals',
  ])
    expect(leaksIn(text, secrets), text).not.toEqual([]);
  expect(leaksIn(Object.values(REPORT).join('\n'), secrets)).toEqual([]);
  expect(hintsIn('It probably forgets to lower the text.', secrets)).toEqual([
    'probably',
    'forgets',
    'lower',
  ]);
  expect(hintsIn(Object.values(REPORT).join('\n'), secrets)).toEqual([]);
});

test('phrases are prose that stands in the report, and not the words of a template', () => {
  const report = `# ${REPORT.title}\n${REPORT.story}\n\nStarting from a fresh install:\n\n\`\`\`\nGET /a b c d e f g\n\`\`\`\n`;
  const phrases = distinctivePhrases(report);
  expect(new Set(phrases).size).toBe(3);
  for (const phrase of phrases) expect(`${REPORT.title}\n${REPORT.story}`).toContain(phrase);
  expect(distinctivePhrases('It is broken.')).toEqual([]);
});

test("both sides are read from Playwright's own messages", async () => {
  const { expect: playwright } = await import('@playwright/test');
  const { stripVTControlCharacters } = await import('node:util');
  const sides = (fail) => {
    try {
      fail();
    } catch ({ message }) {
      return Object.values(
        assertedIn({ errors: [{ assertion: true, message: stripVTControlCharacters(message) }] }),
      );
    }
  };
  expect(sides(() => playwright(2, 'Expected to be right').toBe(3))).toEqual(['3', '2']);
  expect(sides(() => playwright({ a: [1, 2] }).toEqual({ a: [2, 1] }))).toEqual([
    '{"a": [2, 1]}',
    '{"a": [1, 2]}',
  ]);
  expect(sides(() => playwright(500).toBeLessThan(400))).toEqual(['< 400', '500']);
  const long = Array.from({ length: 90 }, (_, index) => index);
  expect(sides(() => playwright(long.with(40, -1)).toEqual(long))).toEqual(['40', '-1']);
});
