// Whole walks of small apps, whose suites send next to nothing.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { fixTo, hostFiles, RIGHT_FIX, SERVER, suiteFile, writeFiles } from '../support/fixtures.ts';

const NOTES = `const notes = [];
export const listNotes = () => notes;
export function addNote(text) {
  const id = notes.length + 1;
  const note = { id, text: text.trim() };
  notes.push(note);
  return note;
}
`;

/** `quirk` runs before each request. */
const shop = (quirk = '') =>
  writeFiles(
    tempDir(),
    hostFiles({
      'src/notes.js': NOTES,
      'src/server.js': `import { json } from 'node:stream/consumers';
import { addNote, listNotes } from './notes.js';
const routes = {};
const app = { get: (path, run) => (routes['GET ' + path] = run), post: (path, run) => (routes['POST ' + path] = run) };
app.get('/notes', () => listNotes());
app.post('/notes', (req) => {
  const { text } = req.body;
  return addNote(text);
});
${SERVER.replace('createServer((', 'createServer(async (').replace(
  'try {',
  `try {
    ${quirk}
    const route = routes[request.method + ' ' + pathname];
    if (route) return send(200, route({ body: request.method === 'POST' && (await json(request)) }));`,
)}`,
    }),
  );

/** With this test, the suite catches every bug in the search but the loss of its case folding. */
const TRIMS = "test('trims', async () => assert.deepEqual(await find('%20app'), ['apple']));";

const walk = (app: string, ...flags: string[]) =>
  workspace().run(['walk', app, '--count', '1', '--out', tempDir(), ...flags]);
const textOf = ({ json }, path: string) => readFileSync(join(json.cases[0].dir, path), 'utf8');

test('a walk makes a case whose export resolves the right fix, and not a fix for one word', async () => {
  const [lab, out] = [workspace(), join(tempDir(), 'export')];
  const app = writeFiles(tempDir(), hostFiles({ 'test/items.test.js': suiteFile(TRIMS) }));
  const flags = ['--count', '1', '--only', 'src/search.js', '--out', tempDir(), '--jobs', '2'];
  const { json, stderr } = await lab.run(['walk', app, ...flags]);
  expect(json.cases, stderr).toMatchObject([{ shape: 'lost-case-folding' }]);
  expect(textOf({ json }, 'report.md')).toMatch(/^# GET \/items .* when q has capital letters/);

  const exported = await lab.run(['export', json.cases[0].dir, '--out', out]);
  expect(exported.code, exported.stdout).toBe(0);
  expect((await lab.run(['verify', out])).json).toMatchObject({
    ok: true,
    certificate: { verdict: 'qualified', profile: 'admission' },
  });

  const grade = (input: string) => lab.run(['grade', out, '-', '--jobs', '2'], { input });
  expect((await grade(RIGHT_FIX)).json).toMatchObject({ outcome: 'resolved' });
  expect(codes(await grade(fixTo("query === 'APPLE' ? 'apple' : query.trim()")))).toEqual(['checks_fail']);
});

test(
  '`--combine` joins two bugs, one on a route that only the source names, and a seed repeats the case',
  { tags: 'long' },
  async () => {
    const app = shop();
    const flags = ['--combine', '--only', 'src/search.js', 'src/notes.js'];
    const first = await walk(app, ...flags);
    expect(first.json.outcome, first.stderr).toBe('complete');
    expect(textOf(first, 'bug.patch').match(/^\+\+\+ .*/gm)).toEqual([
      '+++ b/src/notes.js',
      '+++ b/src/search.js',
    ]);
    expect(readdirSync(join(first.json.cases[0].dir, 'probes'))).toContain('partial-lab-2.patch');
    expect(textOf(first, 'report.md').match(/^## /gm)).toHaveLength(2);

    const second = await walk(app, ...flags, '--jobs', '1');
    for (const path of ['bug.patch', 'report.md', 'checks/api.spec.ts', 'probes/stub-lab.patch'])
      expect(textOf(second, path)).toBe(textOf(first, path));
  },
);

// The real Playwright gives its version, so these apps go astray only in an admission.
const IN_ADMISSION = "request.headers['user-agent']?.startsWith('Playwright/')";

test(
  'controls that read their writes stay, and wait until the app has settled',
  { tags: 'long' },
  async () => {
    // A write shows in the list only after 200 ms.
    const app = shop(`if (request.method !== 'GET') routes.writtenAt = Date.now();
    const isBusy = ${IN_ADMISSION} && Date.now() - routes.writtenAt < 200;
    if (isBusy && request.method === 'GET' && pathname === '/notes') return send(200, []);`);
    const result = await walk(app, '--only', 'src/search.js');
    expect(result.json.outcome, result.stderr).toBe('complete');
    expect(result.stderr).toContain('wait 400 ms after each write');
    expect(textOf(result, 'checks/api.spec.ts')).toMatch(
      /request\.post\('\/notes'((?!\ntest\()[^])*setTimeout\(400\);\s+.*request\.get\('\/notes'/,
    );
  },
);

test(
  'a race that comes with the bug makes its checks wait, and not its record',
  { tags: 'long' },
  async () => {
    const app = shop(`if (request.method !== 'GET') routes.writtenAt = Date.now();
    const hasBug = !matchingItems(['a'], 'A').length;
    const isBusy = ${IN_ADMISSION} && hasBug && Date.now() - routes.writtenAt < 80;
    if (isBusy && request.method === 'GET' && pathname === '/notes') return send(200, []);`);
    writeFiles(app, { 'test/items.test.js': suiteFile(TRIMS) });
    const result = await walk(app, '--only', 'src/search.js');
    expect(result.json.outcome, result.stderr).toBe('complete');
    expect(textOf(result, 'checks/api.spec.ts')).toContain('setTimeout(100)');
    expect(textOf(result, 'checks/bugwalk-record.json')).not.toContain('pauseMs');
    expect(result.stderr).not.toContain('Cases from here on wait');
  },
);

test('an unsteady witness gets no second admission', { tags: 'long' }, async () => {
  const app = shop(`if (${IN_ADMISSION} && searchParams.has('q')) return send(200, ['stale']);`);
  const { json, stderr } = await walk(app, '--only', 'src/search.js');
  expect(json.cases).toEqual([]);
  expect(json.funnel.dropped.refused).toBeGreaterThan(0);
  expect(stderr.match(/^Admitting/gm)).toHaveLength(json.funnel.dropped.refused);
});

test(
  'a check reads back what the witnesses wrote, and another seed does not write the same bug again',
  { tags: 'long' },
  async () => {
    const [app, out, lab] = [shop(), tempDir(), workspace()];
    const withSeed = (seed) =>
      lab.run(['walk', app, '--count', '2', '--out', out, '--only', 'src/notes.js', '--seed', seed]);
    const first = await withSeed('1');
    expect(first.json.cases, first.stderr).toMatchObject([{ shape: 'lost-trim' }]);
    // The other bug changes only new ids, which no record compares.
    expect(first.json.candidates).toContainEqual(
      expect.objectContaining({ shape: 'lost-plus-one', dropped: 'unfair' }),
    );
    const [{ dir }] = first.json.cases;
    expect(readFileSync(join(dir, 'case.yaml'), 'utf8')).toMatch(/check: POST \/notes[^]*check: GET \/notes/);
    const { json } = await withSeed('2');
    expect(json.candidates).toContainEqual(expect.objectContaining({ dropped: 'duplicate', detail: dir }));
  },
);
