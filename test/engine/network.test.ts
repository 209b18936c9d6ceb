// What a local copy can reach and what can reach it: in a namespace, and under the guards where there is none.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createSocket } from 'node:dgram';
import { writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { STANDARD_PORTS, type ServiceName } from '../../src/contract/services.ts';
import { findBrowser, QUIET_FLAGS } from '../../src/lab/core/toolchain/browser.ts';
import { findServer } from '../../src/lab/core/toolchain/servers.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { commandOptions } from '../../src/lab/engine/copy/commands.ts';
import { withCopy, type Copy } from '../../src/lab/engine/copy/copy.ts';
import { NetworkGuard } from '../../src/lab/engine/sandbox/local/guard.ts';
import { lacking, tempDir } from '../support/cli.ts';
import { noNamespaces, sh, withBench, type Kind } from '../support/sandbox.ts';

const browser = await findBrowser();
const hasServers =
  (await findServer('postgres')) && (await findServer('mysql')) && (await findServer('redis'));

/** Each prints what a server at `<port>` or `<path>` greets it with, or `refused`. */
const CLIENTS = {
  'src/client.js': `const [to, host = 'localhost'] = process.argv.slice(2);
const lookup = (name, { all }, done) => (all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4));
require('node:net')
  .connect(Number(to) ? { port: to, host, lookup } : to)
  .on('error', () => console.log('refused'))
  .pipe(process.stdout);
`,
  'src/client.py': `import socket, sys
to = sys.argv[1]
try:
    client = socket.socket(socket.AF_INET if to.isdigit() else socket.AF_UNIX)
    client.connect(("localhost", int(to)) if to.isdigit() else to)
    print(client.recv(100).decode())
except OSError:
    print("refused")
`,
};

/** Each asks for every interface, and prints the address and the port that it got. */
const SERVERS = {
  'src/server.js': `const server = require('node:net').createServer((socket) => socket.end('own')).listen(Number(process.argv[2]));
console.log(server.address().address, server.address().port);
`,
  'src/server.py': `import socket, sys
server = socket.create_server(("0.0.0.0", int(sys.argv[1])))
print(*server.getsockname())
while True:
    with server.accept()[0] as client:
        client.send(b"own")
`,
};

const tree = treeOf({ ...CLIENTS, ...SERVERS });
const PROGRAMS = ['node src/client.js', 'python3 src/client.py'];

/** A server of the user's, which counts its visitors. */
async function usersServer(path?: string, port = 0) {
  const server = createServer((socket) => socket.on('error', () => undefined).end("user's"));
  const seen = { visits: 0, port: 0 };
  server.on('connection', () => seen.visits++);
  onTestFinished(() => void server.close());
  await once(path ? server.listen(path) : server.listen(port, '127.0.0.1'), 'listening');
  return Object.assign(seen, { port: (server.address() as AddressInfo).port });
}

const inCopy = (kind: Kind, work: (copy: Copy) => Promise<void>, host = {}) =>
  withBench(kind, tempDir(), { tree, ...host }, (bench) => withCopy(bench, { id: 'clean', tree }, work));

const said = async (copy: Copy, command: string) =>
  (await sh(copy.sandbox, command, commandOptions(copy.bench, copy.env))).text;

async function serving(copy: Copy, command: string) {
  const running = copy.sandbox.spawn(command, commandOptions(copy.bench, copy.env));
  const printed = await vi.waitUntil(() => /^(\S+) (\d+)\n/.exec(running.output().toString()), 30_000);
  return { address: printed[1], port: Number(printed[2]) };
}

for (const kind of ['local', 'shared'] as const) {
  describe.skipIf(kind === 'local' && noNamespaces())(kind, () => {
    test("a copy reaches none of the user's ports and sockets", async () => {
      const path = join(tempDir('bw '), 'db.sock');
      const [tcp, unix] = [await usersServer(), await usersServer(path)];
      const udp = createSocket('udp4', () => tcp.visits++).bind(0, '127.0.0.1');
      onTestFinished(() => void udp.close());
      await once(udp, 'listening');

      await inCopy(kind, async (copy) => {
        const commands = [
          ...PROGRAMS.flatMap((program) => [`${program} ${tcp.port}`, `${program} '${path}'`]),
          `node src/client.js ${tcp.port} db.example.test`,
          `NODE_OPTIONS=--no-warnings node src/client.js ${tcp.port}`,
        ];
        for (const command of commands) expect(await said(copy, command), command).toBe('refused');
        const { port } = udp.address();
        const send = `const s = dgram.createSocket("udp4"); s.send("a", ${port}, "127.0.0.1", () => s.close(() => console.log("sent")))`;
        expect(await said(copy, `node -e '${send}'`)).toBe('sent');
        await said(
          copy,
          `python3 -c 'import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b"a", ("127.0.0.1", ${port}))'`,
        );
      });
      expect([tcp.visits, unix.visits]).toEqual([0, 0]);
    });

    test("Python is kept from the user's ports where a command replaces PYTHONPATH", async () => {
      const users = await usersServer();
      const ask = `PYTHONPATH=src .venv/bin/python src/client.py ${users.port}`;
      await inCopy(kind, async (copy) => expect(await said(copy, ask)).toBe('refused'), {
        install: 'python3 -m venv --without-pip .venv',
      });
      expect(users.visits).toBe(0);
    });

    test("an install has the machine's network, and a build does not", async () => {
      const users = await usersServer();
      const ask = `node src/client.js ${users.port}`;
      await inCopy(
        kind,
        async (copy) => expect(await said(copy, 'cat installed; echo; cat built')).toBe("user's\nrefused"),
        { install: `${ask} >installed`, build: `${ask} >built` },
      );
    });

    test("a copy's processes and the lab reach the copy's own servers", () =>
      inCopy(kind, async (copy) => {
        const unguarded = 'env -u NODE_OPTIONS "$(node -p process.execPath)" -e';
        const others = `net.createServer((s) => s.end("own")).listen(0, "127.0.0.1", function () { console.log("127.0.0.1", this.address().port + "") })`;
        for (const server of [
          'node src/server.js 0',
          'python3 src/server.py 0',
          `${unguarded} '${others}'`,
        ]) {
          const { address, port } = await serving(copy, server);
          // In a namespace, every interface is the copy's own.
          if (kind === 'shared') expect(address, server).toBe('127.0.0.1');
          for (const program of PROGRAMS) expect(await said(copy, `${program} ${port}`), server).toBe('own');
          const greetings = Array.from({ length: 50 }, async () => text(await copy.sandbox.connect(port)));
          expect(new Set(await Promise.all(greetings))).toEqual(new Set(['own']));
        }
      }));

    test.skipIf(lacking('a browser', browser))('a browser loads a page from the copy, and is online', () =>
      inCopy(kind, async (copy) => {
        const page = '<body><script>document.write(`online: ${navigator.onLine}`)</script>';
        const server = `http.createServer((q, r) => r.writeHead(200, { "content-type": "text/html" }).end("${page}")).listen(0, function () { console.log("any", this.address().port + "") })`;
        const { port } = await serving(copy, `node -e '${server}'`);
        const flags = `--headless --no-sandbox --dump-dom ${QUIET_FLAGS.join(' ')}`;
        const machineIsOnline = await said(
          copy,
          'node -p "Object.values(os.networkInterfaces()).flat().some((each) => !each.internal)"',
        );
        if (kind === 'local') expect(machineIsOnline).toBe('true');
        expect(await said(copy, `"$BUGWALK_BROWSER" ${flags} http://localhost:${port}/`)).toContain(
          `online: ${machineIsOnline}`,
        );
      }),
    );
  });
}

describe('the guards', () => {
  const expectRefused = async (copy: Copy, port: number, prefix = '') => {
    for (const program of PROGRAMS)
      expect(await said(copy, `${prefix}${program} ${port}`), program).toBe('refused');
  };

  test('a port that the copy has given up is no longer its own', () =>
    inCopy('shared', async (copy) => {
      const python = 'import socket, time; s = socket.create_server(("", 0)); a = s.getsockname()';
      for (const server of [
        `node -e 's = net.createServer().listen(0); p = s.address().port; s.close(); console.log("any", p + ""); setInterval(() => {}, 1000)'`,
        `python3 -c '${python}; s.close(); print(*a); time.sleep(600)'`,
        `python3 -c '${python}; del s; print(*a); time.sleep(600)'`,
        `echo $(node -e 'console.log("any", net.createServer().listen(0).address().port + ""); process.exit()')`,
      ]) {
        const { port } = await serving(copy, server);
        const users = await usersServer(undefined, port);
        await expectRefused(copy, port);
        expect(users.visits, server).toBe(0);
      }
    }));

  test('a reset forgets that a port was taken', async () => {
    const { port } = await usersServer();
    await inCopy('shared', async (copy) => {
      await said(copy, `node src/server.js ${port}`);
      for (const program of PROGRAMS)
        expect(await said(copy, `${program} ${port}`)).toContain('could not listen');
      await copy.sandbox.reset();
      await expectRefused(copy, port);
    });
  });

  test("an app's BASE_URL permits nothing", async () => {
    const { port } = await usersServer();
    await inCopy('shared', (copy) => expectRefused(copy, port, `BASE_URL=http://127.0.0.1:${port} `));
  });

  test('`ready_ports` are held like the other fixed ports', async () => {
    const { port } = await usersServer();
    await expect(inCopy('shared', () => Promise.resolve(), { ready_ports: [port] })).rejects.toThrow(
      `fixed port ${port}`,
    );
  });

  test("database clients are led to the copy's servers, or refused", async () => {
    const bin = tempDir();
    for (const name of ['psql', 'mysql', 'mongosh', 'redis-cli'])
      writeFileSync(join(bin, name), '#!/bin/sh\necho "$@"\n', { mode: 0o755 });
    const place = tempDir();
    const services = { ...STANDARD_PORTS, postgres: 1, mysql: 2, mongodb: 3, redis: 4 };
    const users = await usersServer();
    async function runner(names: ServiceName[]) {
      const ports = { app: 5, services, release: () => undefined };
      const guard = await NetworkGuard.open({
        place,
        root: place,
        ids: ['none'],
        ports,
        services: names,
        path: bin,
      });
      return (command: string) => {
        const launch = {
          program: '/bin/sh',
          args: ['-c', command],
          cwd: place,
          env: { PATH: `${bin}:/usr/bin:/bin` },
        };
        const { stdout, stderr } = spawnSync(launch.program, launch.args, guard.enter(launch));
        return `${stdout.toString()}${stderr.toString()}`.trim();
      };
    }

    const run = await runner(['postgres', 'mysql', 'mongodb', 'redis']);
    const psql = '--host=127.0.0.1 --port=1';
    for (const [command, expected] of Object.entries({
      [`psql -h localhost -qp 5432 -v port=9 -c "select 'a'"`]: `${psql} -q -v port=9 -c select 'a'`,
      'psql "postgres://a:b@/app?host=/run/postgresql&x=y"': `${psql} postgres://a:b@127.0.0.1:1/app?x=y`,
      'psql "port=5432 dbname=app"': `${psql}  dbname=app host=127.0.0.1 port=1`,
      'mysql --no-defaults -S /run/my.sock -P3306 -pword':
        '--no-defaults --host=127.0.0.1 --port=2 --protocol=TCP -pword',
      'mongosh app': '--host=127.0.0.1 --port=3 app',
      'mongosh localhost:27017/app': 'mongodb://127.0.0.1:3/app',
      'redis-cli -n 1 -p 6379 flushall': '-h 127.0.0.1 -p 4 -n 1 flushall',
    }))
      expect(run(command), command).toBe(expected);
    for (const command of [
      `psql -p ${users.port}`,
      `redis-cli -u redis://localhost:${users.port}`,
      'mysql -h db.example.test',
    ])
      expect(run(command), command).toContain('only its own servers');

    const runWithNone = await runner([]);
    expect(runWithNone('redis-cli flushall')).toContain('only its own servers');
    expect(runWithNone('psql --version')).toBe('--version');
  });

  test.skipIf(lacking('PostgreSQL, MySQL and Redis', hasServers))(
    "the real clients reach the copy's servers",
    { tags: 'long' },
    () =>
      inCopy(
        'shared',
        async (copy) => {
          const { postgres, redis } = copy.services.ports;
          expect(await said(copy, `echo 'SHOW port' | psql -At -h localhost -p $PGPORT`)).toBe(`${postgres}`);
          expect(await said(copy, `psql -At "$DATABASE_URL" -c 'SHOW port'`)).toBe(`${postgres}`);
          expect(await said(copy, `mysql -h localhost -P $MYSQL_PORT -N -e 'SELECT DATABASE()' app`)).toMatch(
            /app$/,
          );
          expect(await said(copy, 'redis-cli -u "$REDIS_URL" config get port')).toBe(`port\n${redis}`);
        },
        { services: ['postgres', 'mysql', 'redis'] },
      ),
  );
});

describe.skipIf(noNamespaces())('a namespace', () => {
  test("two copies hold one fixed port at once, beside the user's server on it", async () => {
    const users = await usersServer();
    await withBench('local', tempDir(), { tree, port: users.port }, (bench) =>
      withCopy(bench, { id: 'one', tree }, (one) =>
        withCopy(bench, { id: 'two', tree }, async (two) => {
          for (const copy of [one, two]) {
            await serving(copy, 'node src/server.js $PORT');
            expect(await text(await copy.sandbox.connect(users.port))).toBe('own');
          }
        }),
      ),
    );
    expect(users.visits).toBe(0);
  });

  test('a copy whose network is lost gives no result', async () => {
    const holder = `for pid in $(pgrep -P ${process.pid} bugwalk-network); do kill -9 $pid; done`;
    await expect(
      inCopy('local', async (copy) => {
        await said(copy, holder);
        await expect(copy.sandbox.connect(copy.port)).rejects.toThrow(/network was lost/);
      }),
    ).rejects.toThrow(/network was lost/);
  });
});
