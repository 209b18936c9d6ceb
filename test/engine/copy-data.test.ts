// The variables that a copy's commands get, and the data files that a reset puts back.
import { describe, expect, test } from 'vitest';
import { HostFile } from '../../src/contract/host.ts';
import { STANDARD_PORTS } from '../../src/contract/services.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { commandOptions } from '../../src/lab/engine/copy/commands.ts';
import { withCopy } from '../../src/lab/engine/copy/copy.ts';
import { serviceVariables } from '../../src/lab/engine/copy/services/services.ts';
import { appVariables, mergeVariables } from '../../src/lab/engine/copy/variables.ts';
import { tempDir } from '../support/cli.ts';
import { hostFile } from '../support/fixtures.ts';
import { noEngine, sh, withBench } from '../support/sandbox.ts';
import { parse } from 'yaml';

function variablesOf(services: string[], env: object, isInstall = false) {
  const file = HostFile.parse({ ...parse(hostFile()), ...(services.length && { services }), env });
  const given = {
    ...appVariables(4000, '/copy'),
    ...serviceVariables(file.services, { host: '127.0.0.1', ports: STANDARD_PORTS }),
  };
  return mergeVariables(file, isInstall ? {} : given);
}

test.each([
  [[], 'PORT', '3000', '4000'],
  [[], 'DATA_DIR', '/var/shop', '/copy/data'],
  [[], 'DATABASE_URL', 'file:dev.db', 'file:dev.db'],
  [[], 'API', '${BASE_URL}/api?$OTHER', 'http://127.0.0.1:4000/api?$OTHER'],
  [
    ['postgres'],
    'DATABASE_URL',
    'postgres://me@db/shop',
    'postgresql://postgres:postgres@127.0.0.1:5432/app',
  ],
  [
    ['postgres'],
    'DATABASE_URL',
    'postgresql+psycopg://$PGHOST:$PGPORT/app',
    'postgresql+psycopg://127.0.0.1:5432/app',
  ],
  [['postgres'], 'DATABASE_URL', 'file:$DATA_DIR/dev.db', 'file:/copy/data/dev.db'],
  [['mysql'], 'DATABASE_URL', 'mysql://me@localhost/shop', 'mysql://me@localhost/shop'],
  [['mysql'], 'DB_HOST', '$MYSQL_HOST', '127.0.0.1'],
  [['redis'], 'REDIS_URL', 'redis://localhost/2', 'redis://localhost/2'],
])('with the services %j, `%s: %s` gives %s', (services, name, value, expected) => {
  expect(variablesOf(services, { [name]: value })[name]).toBe(expected);
});

test("DATABASE_URL is PostgreSQL's, or else MySQL's", () => {
  expect(variablesOf(['mysql', 'postgres'], {}).DATABASE_URL).toMatch(/^postgresql:/);
  expect(variablesOf(['mysql'], {}).DATABASE_URL).toMatch(/^mysql:/);
});

test("in an install, no variable of a service leads to the machine's own", () => {
  const env = { DB_HOST: '$MYSQL_HOST', DATABASE_URL: 'postgres://localhost/shop' };
  expect(variablesOf(['postgres', 'mysql'], env, true)).toEqual({
    DB_HOST: 'bugwalk.invalid',
    DATABASE_URL: 'postgresql://postgres:postgres@bugwalk.invalid:5432/app',
  });
});

/** It never closes a database, so what it writes stays in the write-ahead log. */
const SQLITE = `import os, sqlite3, sys
databases = [sqlite3.connect(path, isolation_level=None) for path in ("dev.db", os.environ["DATA_DIR"] + "/dev.db")]
for database in databases:
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("CREATE TABLE IF NOT EXISTS items (name)")
    database.executemany("INSERT INTO items VALUES (?)", [[name] for name in sys.argv[1:]])
    print(*[name for (name,) in database.execute("SELECT name FROM items")])
os._exit(0)
`;

for (const kind of ['local', 'docker'] as const) {
  describe.skipIf(kind === 'docker' && noEngine())(kind, () => {
    const tree = treeOf({ 'src/items.py': SQLITE });

    test('SQLite files in the tree and in DATA_DIR are reset, with their write-ahead logs', () =>
      withBench(kind, tempDir(), { tree, seed: 'python3 src/items.py apple' }, (bench) =>
        withCopy(bench, { id: 'clean', tree }, async (copy) => {
          const said = async (command: string) =>
            (await sh(copy.sandbox, command, commandOptions(bench, copy.env))).text;
          for (const name of ['kiwi', 'plum']) {
            await copy.reset();
            expect(await said('test -s dev.db-wal && test -s "$DATA_DIR/dev.db-wal" && echo logs')).toBe(
              'logs',
            );
            expect(await said(`python3 src/items.py ${name}`)).toBe(`apple ${name}\napple ${name}`);
          }
        }),
      ));

    test("what a build writes of the lab's variables holds in each copy, and its data stays behind", () => {
      const env = { API: '$BASE_URL/api', DB: '$DATA_DIR/dev.db' };
      const build = 'echo "$API $DB" >built && touch "$DB"';
      return withBench(kind, tempDir(), { tree, env, build }, (bench) =>
        withCopy(bench, { id: 'clean', tree }, async (copy) => {
          const { text } = await sh(
            copy.sandbox,
            'cat built; ls "$DATA_DIR"',
            commandOptions(bench, copy.env),
          );
          expect(text).toBe(`${copy.env.BASE_URL}/api ${copy.env.DATA_DIR}/dev.db`);
        }),
      );
    });
  });
}
