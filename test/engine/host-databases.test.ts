// The tiny app on each database, through its usual driver, from `host add` to a verdict. Redis and the mail sink have
// their host in host-services.test.ts. The suite and one check each add a kiwi and expect no other, so every run of
// the suite and every round needs reset data.
import { expect, test } from 'vitest';
import { findServer } from '../../src/lab/core/toolchain/servers.ts';
import { lacking, workspace } from '../support/cli.ts';
import { suiteFile, type Files } from '../support/fixtures.ts';
import { add, bareApp, caseOnFruit, expectQualified, manifest, scripts, sh } from '../support/hosts.ts';

const SERVER = `import { createServer } from 'node:http';
import { matchingItems } from './search.js';
import { addItem, listItems } from './store.js';

createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://app');
  if (pathname !== '/items') return response.writeHead(404).end();
  if (request.method === 'POST') await addItem(searchParams.get('name'));
  response.end(JSON.stringify(matchingItems(await listItems(), searchParams.get('q') ?? '')));
}).listen(process.env.PORT, '127.0.0.1');
`;

const SEED = `import { addItem, close } from '../src/store.js';

for (const name of ['apple', 'pear', 'plum']) await addItem(name);
await close();
`;

/** Adds the app with no host file, and expects the lab to work out its service and its seed. */
async function addHostOn(service: string, dependencies: object, files: Files) {
  const dir = bareApp({
    'package.json': manifest({
      scripts: scripts('node --test', { 'db:seed': 'node scripts/fill.js' }),
      dependencies,
    }),
    'scripts/fill.js': SEED,
    'src/server.js': SERVER,
    'test/items.test.js': suiteFile(`test('adds one', async () => {
      await fetch(process.env.BASE_URL + '/items?name=kiwi', { method: 'POST' });
      assert.deepEqual(await find('kiwi'), ['kiwi']);
    });`),
    ...files,
  });
  await sh(dir, 'npm install --package-lock-only --prefer-offline');
  const lab = workspace();
  const { baseline, warnings, written } = await add(lab, dir);
  expect({ baseline, warnings }).toEqual({ baseline: { passed: 3, setAside: 0 }, warnings: [] });
  expect(written).toMatchObject({ install: 'npm ci', services: [service], seed: 'node scripts/fill.js' });
  return lab;
}

test.skipIf(lacking('PostgreSQL', await findServer('postgres')))(
  'a pg app is migrated, seeded, and reset for every round of an admission',
  async () => {
    const lab = await addHostOn(
      'postgres',
      { pg: '8.16.3' },
      {
        'migrations/2_items.sql': 'CREATE TABLE items (id serial PRIMARY KEY);',
        'migrations/10_names.sql': 'ALTER TABLE items ADD name text NOT NULL;',
        'src/store.js': `import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
export const addItem = (name) => pool.query('INSERT INTO items (name) VALUES ($1)', [name]);
export const listItems = async () => (await pool.query('SELECT name FROM items ORDER BY id')).rows.map(({ name }) => name);
export const close = () => pool.end();
`,
      },
    );
    const result = await lab.run(['qualify', caseOnFruit(), '--jobs', '2']);
    expectQualified(result);
    expect(result.json.copies).toContainEqual(expect.objectContaining({ state: 'fixed', rounds: 20 }));
  },
);

test.skipIf(lacking('MariaDB', await findServer('mysql')))(
  'a case on a mysql2 app passes the quick profile',
  async () => {
    const lab = await addHostOn(
      'mysql',
      { mysql2: '3.27.0' },
      {
        'src/store.js': `import mysql from 'mysql2/promise';

const pool = mysql.createPool(process.env.DATABASE_URL);
await pool.query('CREATE TABLE IF NOT EXISTS items (id serial PRIMARY KEY, name text NOT NULL)');
export const addItem = (name) => pool.query('INSERT INTO items (name) VALUES (?)', [name]);
export const listItems = async () => (await pool.query('SELECT name FROM items ORDER BY id'))[0].map(({ name }) => name);
export const close = () => pool.end();
`,
      },
    );
    expectQualified(await lab.run(['qualify', caseOnFruit(), '--quick', '--jobs', '2']));
  },
);

test.skipIf(lacking('MongoDB', await findServer('mongodb')))(
  'a case on a mongodb app passes the quick profile',
  async () => {
    const lab = await addHostOn(
      'mongodb',
      { mongodb: '6.22.0' },
      {
        'src/store.js': `import { MongoClient } from 'mongodb';

const client = await MongoClient.connect(process.env.MONGODB_URL);
const items = client.db().collection('items');
export const addItem = (name) => items.insertOne({ name });
export const listItems = async () => (await items.find().sort('name').toArray()).map(({ name }) => name);
export const close = () => client.close();
`,
      },
    );
    expectQualified(await lab.run(['qualify', caseOnFruit(), '--quick', '--jobs', '2']));
  },
);
