import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import { hostFile, hostFiles, writeFiles } from '../support/fixtures.ts';
import { ROOT } from '../support/installed.ts';
import { screenFile } from '../support/screening.ts';

test(
  'a Playwright suite is screened in fewer runs than it catches sites, with the same result as one by one',
  { tags: 'long' },
  async () => {
    const { json, stderr, runs } = await screenFile('task-report', 'src/paging.js');
    // As found by running, for each site by itself, all tests that reach it.
    expect(
      json.blindSpots.map(({ shape, line }) => `${shape} ${line}`),
      stderr,
    ).toEqual(['nullish-to-or 12', 'nullish-to-or 14', 'boundary-included 23']);
    const caught = json.candidates.filter(({ dropped }) => dropped === 'caught');
    for (const { detail } of caught) expect(detail).toMatch(/^tests\/api\/listing.spec.js › (?!.*bugwalk)/);
    expect(runs.length).toBeLessThan(caught.length);
  },
);

test('a value that begins to vary only during the screening does not cost each site its own run', async () => {
  const names = [...'abcdef'];
  const marker = join(tempDir(), 'screening');
  const app = writeFiles(
    tempDir(),
    hostFiles({
      'bugwalk.yaml': hostFile({
        install: `mkdir -p node_modules/.bin && ln -s '${ROOT}/node_modules/@playwright' node_modules/ && ln -s ../@playwright/test/cli.js node_modules/.bin/playwright`,
        suite: { runner: 'playwright', command: 'npx playwright test' },
      }),
      'playwright.config.js': 'export default { use: { baseURL: process.env.BASE_URL } };',
      'src/text.js': names.map((name) => `export const ${name} = (text) => text.toLowerCase();`).join('\n'),
      'src/server.js': `import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import * as text from './text.js';
const marker = ${JSON.stringify(marker)};
createServer((request, response) => {
  const words = Object.values(text).map((clean) => clean('X'));
  if (words.includes('X')) writeFileSync(marker, '');
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ words, isLate: existsSync(marker) }));
}).listen(process.env.PORT, '127.0.0.1');`,
      'test/items.test.js': `import { expect, test } from '@playwright/test';
test('cleans', async ({ request }) => {
  expect((await (await request.get('/words')).json()).words.join('')).toBe('xxxxxx');
});`,
    }),
  );
  const { json, stderr, runs } = await screenFile(app, 'src/text.js');
  expect(json.funnel?.dropped, stderr).toEqual({ caught: names.length });
  expect(existsSync(marker)).toBe(true);
  expect(runs).toHaveLength(1);
});
