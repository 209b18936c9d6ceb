import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { tempDir } from '../support/cli.ts';
import { answer, ideas, PAGE, SPEC } from '../support/evidence.ts';
import { edit } from '../support/exports.ts';
import { hostFiles, writeFiles } from '../support/fixtures.ts';
import { found, MALFORMED, QUOTA_SPENT, RATE_LIMITED, TAVILY_KEY } from '../support/tavily.ts';
import { withVendors } from '../support/vendors.ts';

const app = writeFiles(tempDir(), hostFiles());
const DESIGN = ['design', 'search and letter case', '--host', app];

test('a topic becomes cited ideas, then a grounded spec that a race takes only once it is accepted', async () => {
  const invented = {
    ...SPEC,
    routes: ['GET /search'],
    places: [{ file: 'src/search.js', function: 'find' }],
  };
  const { run, provider, tavily, ledger, home } = await withVendors(
    [
      answer(ideas([PAGE.url, 'https://elsewhere.test/1'])),
      answer(ideas([PAGE.url])),
      answer(invented),
      answer(SPEC),
    ],
    [RATE_LIMITED, found(PAGE)],
  );
  const { json: design } = await run(DESIGN);
  expect(design.ideas.map(({ kind, standing }) => [kind, standing])).toEqual([
    ['case-folding', 'not_measured'],
    ['time-zone', 'qualified_before'],
    ['stale-read', 'out_of_scope'],
  ]);
  expect(design.ideas[0].sources).toEqual([{ url: PAGE.url, title: PAGE.title }]);
  expect(tavily.queries).toHaveLength(2);
  const [system, user] = provider.requests[0].messages;
  expect(system.content).not.toContain(PAGE.content);
  expect(JSON.parse(user.content).sources[0].text).toBe(PAGE.content);
  expect(provider.requests[1].messages.at(-1).content).toContain(
    'cites https://elsewhere.test/1, which is not',
  );
  expect(await ledger()).toEqual([
    ['tavily', 'settled', 0],
    ['tavily', 'settled', 0.008],
    ['small', 'settled', 0.0002],
    ['small', 'settled', 0.0002],
  ]);

  expect((await run(['design', '--from', design.job, '--pick', '3'])).json.error).toContain('out of scope');
  const { file } = (await run(['design', '--from', design.job, '--pick', '1'])).json.spec;
  expect(file).toBe(join(home, 'search-misses-words-in-capitals.yaml'));
  expect(provider.requests[3].messages.at(-1).content).toMatch(/no route GET \/search[^]*no function find/);
  expect(parse(readFileSync(file, 'utf8'))).toMatchObject({
    where: ['GET /items', 'src/search.js: matchingItems'],
    grading_rule: SPEC.grading_rule,
    sources: [{ url: PAGE.url }],
    accepted: false,
  });

  const race = () => run(['race', file, '--model', 'small', '--budget', '1', '--dry-run']);
  expect((await race()).json.error).toContain('Nobody has accepted');
  edit(file, (text) => `# Mine\r\n${text.replace('src/search.js', 'src/find.js').replaceAll('\n', '\r\n')}`);
  expect((await run(['design', '--accept', file])).json.error).toContain('no source file src/find.js');
  edit(file, (text) => text.replace('src/find.js', 'src/search.js'));
  expect((await run(['design', '--accept', file])).code).toBe(0);
  expect(readFileSync(file, 'utf8')).toContain('# Mine');
  expect((await race()).json.maxUsd).toBe(1);
});

test.each([
  ['no results', found(), 'nothing_found', /found nothing/, [['settled', 0.008]]],
  ['a lasting 429', RATE_LIMITED, 'failed', /limiting the rate/, Array(3).fill(['settled', 0])],
  ['a spent quota', QUOTA_SPENT, 'failed', /quota is spent/, [['settled', 0]]],
  ['malformed JSON', MALFORMED, 'failed', /no usable reply/, [['uncertain', 0.008]]],
])(
  'after %s from the search, it designs from the topic and says so',
  async (_, reply, search, warning, entries) => {
    const { run, ledger } = await withVendors([answer(ideas([]))], [reply]);
    const { json, stderr } = await run(DESIGN);
    expect(json).toMatchObject({ search, sources: [], warnings: [expect.stringMatching(warning)] });
    expect(json.ideas).toHaveLength(3);
    expect((await ledger()).slice(0, -1)).toEqual(entries.map((entry) => ['tavily', ...entry]));
    expect(stderr).not.toContain(TAVILY_KEY);
  },
);

test('with no key it sends nothing to the search, and cites a pasted report, less its secrets', async () => {
  const { run, tavily, provider } = await withVendors([
    { content: `\`\`\`json\n${JSON.stringify(ideas(['report 1']))}\n\`\`\`` },
  ]);
  const input = 'PEAR finds nothing.\r\njane.doe@acme.io';
  const { json } = await run([...DESIGN, '--report', '-'], { key: '', input });
  expect(json).toMatchObject({ search: 'not_made', settledUsd: 0.0002 });
  expect(json.ideas[0].sources).toHaveLength(1);
  expect(tavily.queries).toEqual([]);
  expect(JSON.stringify(provider.requests)).toContain('PEAR finds nothing');
  expect(JSON.stringify(provider.requests)).not.toContain('jane.doe');
});

test.each([
  ['malformed JSON', answer('{"ideas": [{'), 'not valid JSON', 2],
  ['an invented citation', answer(ideas(['https://made.up/1'])), 'not among the sources', 2],
  ['too few ideas', answer({ ideas: ideas([]).ideas.slice(1) }), '`ideas`', 2],
  [
    'a spent quota',
    {
      status: 429,
      body: { error: { message: 'You exceeded your current quota', code: 'insufficient_quota' } },
    },
    'quota',
    1,
  ],
])('%s from the model ends in an error, after one repair at most', async (_, step, words, calls) => {
  const { run, provider } = await withVendors([step]);
  const { code, json, stderr } = await run([...DESIGN, '--no-search']);
  expect([code, json.error]).toEqual([3, expect.stringContaining(words)]);
  expect(provider.requests).toHaveLength(calls);
  expect(stderr).not.toContain('    at ');
});

test('a budget with no room stops it before any call', async () => {
  const { run, provider, tavily } = await withVendors([answer(ideas([]))]);
  expect((await run([...DESIGN, '--budget', '0'])).json.error).toContain('has no room');
  expect([provider.requests, tavily.queries]).toEqual([[], []]);
});
