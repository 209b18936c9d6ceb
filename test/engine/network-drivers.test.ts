// Drivers that open their sockets in their own way.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findServer } from '../../src/lab/core/toolchain/servers.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { commandOptions } from '../../src/lab/engine/copy/commands.ts';
import { withCopy } from '../../src/lab/engine/copy/copy.ts';
import { lacking, tempDir } from '../support/cli.ts';
import { fixedPort } from '../support/hosts.ts';
import { sh, withBench } from '../support/sandbox.ts';

const DRIVERS = `import asyncio, os, sys
import gevent.socket, psycopg, psycopg2, uvloop

def server_port(driver, port):
    cursor = driver.connect("postgresql://postgres@localhost:%s/app?connect_timeout=5" % port).cursor()
    cursor.execute("SHOW port")
    return cursor.fetchone()[0]

users = int(sys.argv[1])
for driver in (psycopg2, psycopg):
    print(server_port(driver, 5432) == os.environ["PGPORT"])
for attempt in (
    lambda: server_port(psycopg2, users),
    lambda: server_port(psycopg, users),
    lambda: asyncio.run(psycopg.AsyncConnection.connect(host="127.0.0.1", port=users, connect_timeout=5)),
    lambda: uvloop.run(asyncio.open_connection("127.0.0.1", users)),
    lambda: gevent.socket.create_connection(("127.0.0.1", users)),
):
    try:
        attempt()
    except Exception as error:
        print("only its own servers" in str(error))
`;

test.skipIf(lacking('PostgreSQL', await findServer('postgres')))(
  "with no namespace, Python's native drivers reach the copy's PostgreSQL and not the user's server",
  { tags: 'long' },
  async () => {
    let visits = 0;
    const users = createServer((socket) => void (visits++, socket.destroy())).listen(0, '127.0.0.1');
    onTestFinished(() => void users.close());
    await once(users, 'listening');
    const tree = treeOf({ 'src/drivers.py': DRIVERS });
    const install =
      "python3 -m venv .venv && .venv/bin/pip install -q psycopg2-binary 'psycopg[binary]' uvloop gevent";
    await withBench('shared', tempDir('bw-'), { tree, install, services: ['postgres'] }, (bench) =>
      withCopy(bench, { id: 'clean', tree }, async (copy) => {
        const command = `python src/drivers.py ${(users.address() as AddressInfo).port}`;
        const { text } = await sh(copy.sandbox, command, commandOptions(bench, copy.env));
        expect(text.split('\n')).toEqual(Array(7).fill('True'));
      }),
    );
    expect(visits).toBe(0);
  },
);

// The packets are those of MySQL 9.6 with no grant tables.
test("MySQL's relay answers its call for the whole password, and the driver sees a quick login", async () => {
  const path = join(tempDir('bw-'), 'mysql.sock');
  const replies = ['020000020104', '0700000400000002000000'];
  const mysql = createServer((socket) => {
    const left = [...replies];
    socket.on('error', () => undefined).on('data', () => socket.write(left.shift() ?? '', 'hex'));
    socket.write('greeting');
  }).listen(path);
  const port = await fixedPort();
  const relay = spawn(process.execPath, [
    packagePath('dist/runner/mysql-relay.cjs'),
    path,
    `${port}`,
    '127.0.0.1',
  ]);
  onTestFinished(() => void (relay.kill(), mysql.close()));
  await once(relay.stdout, 'data');

  const driver = connect(port, '127.0.0.1');
  onTestFinished(() => void driver.destroy());
  await once(driver, 'data');
  let heard = '';
  driver.on('data', (chunk: Buffer) => (heard += chunk.toString('hex'))).write('login');
  await expect.poll(() => heard, { timeout: 30_000 }).toBe('020000020103' + '0700000300000002000000');
});
