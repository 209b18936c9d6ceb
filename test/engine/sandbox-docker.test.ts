import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ContainerLost, isLostFromWithin } from '../../src/lab/core/os/failure.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { checkExceededLimits } from '../../src/lab/engine/copy/bench.ts';
import { engineAddresses, findEngine } from '../../src/lab/engine/sandbox/docker/engine.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { checksFile, hostFile, SERVER, writeFiles, writeTinyCase } from '../support/fixtures.ts';
import { containersOf, engine, noEngine, sh, withBackend, withBench } from '../support/sandbox.ts';

/** The test engine at another address. */
async function relayAt(...address) {
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const upstream = connect({ path: engine.address.host.replace('unix://', ''), allowHalfOpen: true });
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  });
  await once(server.listen(...address), 'listening');
  onTestFinished(() => void server.close());
  return server.address();
}

const contextFiles = (name, host) => ({
  [`.docker/contexts/meta/${sha256(name)}/meta.json`]: JSON.stringify({
    Name: name,
    Endpoints: { docker: { Host: host } },
  }),
});

describe('finding an engine', () => {
  const ownHosts = (env, home) =>
    engineAddresses(env, home)
      .map(({ host }) => host)
      .filter((host) => !/^unix:\/\/\/(var\/)?run\//.test(host));

  test("the current context comes first, then Docker Desktop's, Colima's and Podman's sockets", () => {
    const home = writeFiles(tempDir(), {
      '.docker/config.json': '{ "currentContext": "colima-work" }',
      ...contextFiles('colima-work', 'unix:///work.sock'),
      ...contextFiles('remote', 'ssh://me@remote.invalid'),
      '.docker/run/docker.sock': '',
      '.colima/default/docker.sock': '',
      'run/podman/podman.sock': '',
    });
    const sockets = ['.docker/run/docker.sock', '.colima/default/docker.sock', 'run/podman/podman.sock'].map(
      (path) => `unix://${home}/${path}`,
    );
    expect(ownHosts({ XDG_RUNTIME_DIR: `${home}/run` }, home)).toEqual(['unix:///work.sock', ...sockets]);
    expect(ownHosts({ DOCKER_CONTEXT: 'remote' }, home)).toEqual(['ssh://me@remote.invalid']);
    expect(
      engineAddresses({ DOCKER_HOST: 'tcp://remote.invalid:2376', DOCKER_TLS_VERIFY: '1' }, home),
    ).toEqual([{ host: 'tcp://remote.invalid:2376', certificates: `${home}/.docker` }]);
  });

  test.skipIf(noEngine())('a context whose engine answers is used, after one that does not', async () => {
    const home = tempDir();
    mkdirSync(join(home, '.colima'));
    await relayAt(join(home, '.colima/docker.sock'));
    writeFiles(home, contextFiles('colima', `unix://${home}/.colima/docker.sock`));
    const found = await findEngine([
      { host: `unix://${home}/dead.sock` },
      ...engineAddresses({ DOCKER_CONTEXT: 'colima' }, home),
    ]);
    expect(found?.id).toBe(engine.id);
  });

  test('with no engine, asking for Docker says how to get one', async () => {
    const lab = workspace();
    const env = { DOCKER_HOST: `unix://${lab.home}/dead.sock` };
    const result = await lab.run(['qualify', writeTinyCase(tempDir()).case, '--sandbox', 'docker'], { env });
    expect(result.code).toBe(3);
    expect(result.json.error).toMatch(/No Docker engine answers\. Start Docker Desktop/);
  });
});

describe.skipIf(noEngine())('containers', () => {
  const lab = workspace();

  test('the app and the checks are sealed from each other and from the user', () =>
    withBackend('docker', lab.home, async (backend) => {
      const usersFile = join(writeFiles(tempDir(), { secret: 'key' }), 'secret');
      const checks = await backend.openTool('checks');
      const app = await backend.openApp({ family: 'sealed', beside: checks });
      try {
        await checks.put(treeOf({ 'checks/a.spec.ts': 'CHECK-TEXT' }));
        await app.put(treeOf({ 'app/src/a.js': 'SOURCE-TEXT' }));
        checks.spawn('sleep 301', { env: { RESULT: 'CHECK-TEXT' } });
        app.spawn('sleep 302', { env: { CODE: 'SOURCE-TEXT' } });
        // The brackets keep the search from finding its own command.
        const finds = async (sandbox, word) =>
          (
            await sh(
              sandbox,
              `grep -rals '[${word[0]}]${word.slice(1)}' /workspace /tmp /proc/[0-9]*/environ /proc/[0-9]*/root/workspace`,
            )
          ).text;
        expect(await finds(app, 'SOURCE-TEXT')).toContain('/workspace/app/src/a.js');
        expect(await finds(checks, 'CHECK-TEXT')).toContain('/workspace/checks/a.spec.ts');
        expect(await finds(app, 'CHECK-TEXT')).toBe('');
        expect(await finds(checks, 'SOURCE-TEXT')).toBe('');

        const uids = [];
        for (const sandbox of [app, checks]) {
          uids.push((await sh(sandbox, 'id -u')).text);
          expect(
            (await sh(sandbox, `cat '${usersFile}' || ls '${lab.home}' || touch /bugwalk/x || touch /etc/x`))
              .code,
          ).not.toBe(0);
          expect((await sh(sandbox, 'node -p "Object.keys(os.networkInterfaces()).join()"')).text).toBe('lo');
          expect((await sh(sandbox, 'grep -E "CapEff|NoNewPrivs" /proc/self/status')).text).toMatch(
            /CapEff:\s+0+\nNoNewPrivs:\s+1/,
          );
        }
        expect(new Set([...uids, '0']).size).toBe(3);
        const listed = await containersOf(lab.home);
        expect(listed.map(({ Labels }) => Labels.bugwalk).sort()).toEqual(['app', 'checks']);
        expect(listed.flatMap(({ Mounts }) => Mounts)).toEqual([]);
      } finally {
        await Promise.all([app.destroy(), checks.destroy()]);
      }
      expect(await containersOf(lab.home)).toEqual([]);
    }));

  test('memory and processes are limited, and reset ends a process that shed every mark', () =>
    withBackend(
      'docker',
      lab.home,
      async (backend) => {
        const app = await backend.openApp({ family: 'limits' });
        try {
          await app.checkpoint();
          expect((await sh(app, 'node -e "Buffer.alloc(100e6, 1)"')).code).toBe(0);
          expect((await sh(app, 'node -e "Buffer.alloc(600e6, 1)"')).code).toBe(137);
          expect((await sh(app, 'for i in $(seq 200); do sleep 300 & done; echo all started')).text).toMatch(
            /Cannot fork/,
          );

          const count = async () =>
            (await sh(app, "grep -als '^sleep.303' /proc/[0-9]*/cmdline | wc -l")).text;
          await sh(
            app,
            "(setsid env -i sleep 303 >/dev/null 2>&1 &); until grep -aqs '^sleep.303' /proc/[0-9]*/cmdline; do :; done",
          );
          expect(await count()).toBe('1');
          await app.reset();
          expect(await count()).toBe('0');
        } finally {
          await app.destroy();
        }
      },
      { limits: { memory_mb: 384, processes: 100 } },
    ));

  test('the processor and the disk are limited, by default too', async () => {
    const configs = async () => {
      const all = await containersOf(lab.home);
      return Promise.all(
        all.map(async ({ Id }) => (await engine.docker.getContainer(Id).inspect()).HostConfig),
      );
    };
    await withBackend('docker', lab.home, async (backend) => {
      const checks = await backend.openTool('checks');
      const [config] = await configs().finally(() => checks.destroy());
      expect(config).toMatchObject({
        NanoCpus: Math.min(4, engine.cores) * 1e9,
        Ulimits: [{ Name: 'fsize', Hard: 16 * 2 ** 30 }],
      });
    });

    const changes = { tree: treeOf({ 'src/app.js': '' }), limits: { disk_mb: 16, cpus: 0.5 } };
    await withBench('docker', lab.home, changes, async (bench) => {
      const app = await bench.backend.openApp({ family: 'limits' });
      try {
        expect(await configs()).toMatchObject([{ NanoCpus: 0.5e9 }]);
        await sh(app, 'head -c 8M /dev/zero >a');
        expect((await checkExceededLimits(bench, app)).written).toBe(false);
        expect((await sh(app, 'head -c 9M /dev/zero >/tmp/b; sleep 100')).code).toBe(137);
        await expect(checkExceededLimits(bench, app)).rejects.toMatchObject({
          code: 'over_limit',
          message: expect.stringContaining('limits.disk_mb'),
        });
        await expect(sh(app, 'truncate -s 16M c; sleep 100')).rejects.toThrow('past its limit on disk');
        await vi.waitUntil(async () => !(await containersOf(lab.home)).length, { timeout: 60_000 });
      } finally {
        await app.destroy().catch(() => {});
      }
    });
  });

  // The base image has no pkill, so this picks the ids as it does, among the processes of this one container.
  test.each([
    ['pkill -9 node', 'comm', 'KILL'],
    ['pkill -f node', 'cmdline', 'TERM'],
  ])('`%s` ends the app, and the container lives on', (_, file, signal) =>
    withBackend('docker', lab.home, async (backend) => {
      const app = await backend.openApp({ family: 'pkill' });
      try {
        const server = app.spawn('node -e "console.log(1); setInterval(() => {}, 1000)"');
        await expect.poll(() => String(server.output()), { timeout: 60_000 }).toContain('1');
        const found = await sh(app, `grep -als 'n[o]de' /proc/[0-9]*/${file} | cut -d/ -f3`);
        await sh(app, `kill -${signal} ${found.text.split('\n').join(' ')}`);
        expect(await server.exit).not.toBe(0);
        expect((await sh(app, 'node -p 6*7')).text).toBe('42');
      } finally {
        await app.destroy();
      }
    }),
  );

  test('Docker is the default, a remote engine serves, and an install and PostgreSQL come along', async () => {
    const { port } = await relayAt(0, '127.0.0.1');
    // Each start adds a row, so the count shows whether the database was reset.
    const counting = `import { execSync } from 'node:child_process';
      import installed from 'installed';
      const rows = execSync('psql -qAtc "INSERT INTO starts VALUES (2); SELECT count(*) FROM starts"').toString().trim();
      if (rows !== '2' || installed !== process.cwd()) throw new Error(rows + ' rows, installed at ' + installed);
      ${SERVER}`;
    const { case: dir } = writeTinyCase(tempDir(), {
      host: {
        'src/server.js': counting,
        'bugwalk.yaml': hostFile({
          install: `mkdir -p node_modules/installed && echo "module.exports = '$PWD'" >node_modules/installed/index.js`,
          services: ['postgres'],
          migrate: 'psql -c "CREATE TABLE starts (id int)"',
          seed: 'psql -c "INSERT INTO starts VALUES (1)"',
        }),
      },
      case: {
        'checks/search.spec.ts': checksFile(
          `test('runs as another user', () => expect(process.getuid()).toBe(10002));
          test('has a browser', async ({ page }) => {
            await page.goto('/items?q=plu');
            await expect(page.getByText('["plum"]')).toBeVisible();
          });`,
        ),
      },
    });
    const result = await lab.run(['qualify', dir, '--quick'], {
      env: { BUGWALK_SANDBOX: '', DOCKER_HOST: `tcp://127.0.0.1:${port}` },
    });
    expect(result.json, result.stderr).toMatchObject({ verdict: 'qualified', reasons: [] });
    expect(await containersOf(lab.home)).toEqual([]);
  });

  test('a container that is killed from outside is not lost from within', () =>
    withBackend('docker', lab.home, async (backend) => {
      const app = await backend.openApp({ family: 'killed' });
      const waiting = app.spawn('sleep 600');
      const [{ Id }] = await containersOf(lab.home);
      await engine!.docker.getContainer(Id).kill();
      await waiting.exit;
      const lost = await app.destroy().catch((error: unknown) => error);
      expect([lost instanceof ContainerLost, await isLostFromWithin(lost)]).toEqual([true, false]);
    }));

  test('an app that kills its container never qualifies', async () => {
    const { case: dir } = writeTinyCase(tempDir(), {
      host: { 'bugwalk.yaml': hostFile({ start: 'kill -9 $PPID' }) },
    });
    const result = await lab.run(['qualify', dir, '--quick', '--sandbox', 'docker']);
    expect(result.code).toBe(3);
    expect([result.json.verdict, codes(result)]).toEqual(['incomplete', ['machine_fault']]);
    expect(result.json.reasons[0].message).toMatch(/A container was lost.*killed processes/);
    expect(await containersOf(lab.home)).toEqual([]);
  });
});
