import { expect, test } from 'vitest';
import { findServer } from '../../src/lab/core/toolchain/servers.ts';
import { lacking, workspace } from '../support/cli.ts';
import { suiteFile } from '../support/fixtures.ts';
import { add, bareApp, caseOnFruit, expectQualified, manifest, scripts, sh } from '../support/hosts.ts';

const SERVER = `import { createServer } from 'node:http';
import pg from 'pg';
import { matchingItems } from './search.js';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://app');
  if (pathname !== '/items') return response.writeHead(404).end();
  if (request.method === 'POST') await pool.query('INSERT INTO items (name) VALUES ($1)', [searchParams.get('name')]);
  const { rows } = await pool.query('SELECT name FROM items ORDER BY id');
  response.end(JSON.stringify(matchingItems(rows.map(({ name }) => name), searchParams.get('q') ?? '')));
}).listen(process.env.PORT, '127.0.0.1');
`;

const SEED = `import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query("INSERT INTO items (name) VALUES ('apple'), ('pear'), ('plum')");
await pool.end();
`;

// The suite and one check each add a kiwi and expect no other, so every run and round needs reset data.
test.skipIf(lacking('PostgreSQL', await findServer('postgres')))(
  'a pg app tested by node:test is migrated, seeded, and reset for every round of an admission',
  { tags: 'long' },
  async () => {
    const dir = bareApp({
      'package.json': manifest({
        scripts: scripts('node --test', { 'db:seed': 'node scripts/fill.js' }),
        dependencies: { pg: '8.16.3' },
      }),
      'migrations/2_items.sql': 'CREATE TABLE items (id serial PRIMARY KEY);',
      'migrations/10_names.sql': 'ALTER TABLE items ADD name text NOT NULL;',
      'scripts/fill.js': SEED,
      'src/server.js': SERVER,
      'test/items.test.js': suiteFile(`test('adds one', async () => {
        await fetch(process.env.BASE_URL + '/items?name=kiwi', { method: 'POST' });
        assert.deepEqual(await find('kiwi'), ['kiwi']);
      });`),
    });
    await sh(dir, 'npm install --package-lock-only --prefer-offline');
    const lab = workspace();
    const { baseline, warnings, written } = await add(lab, dir);
    expect({ baseline, warnings }).toEqual({ baseline: { passed: 3, setAside: 0 }, warnings: [] });
    expect(written).toMatchObject({
      install: 'npm ci',
      services: ['postgres'],
      seed: 'node scripts/fill.js',
    });

    const result = await lab.run(['qualify', caseOnFruit(), '--jobs', '2']);
    expectQualified(result);
    expect(result.json.copies).toContainEqual(expect.objectContaining({ state: 'fixed', rounds: 20 }));
  },
);
