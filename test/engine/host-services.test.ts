// Services and data files, from `host add` to a verdict.
import { execFile } from 'node:child_process';
import { chmodSync, chownSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { findServer } from '../../src/lab/core/toolchain/servers.ts';
import { CLI, lacking, tempDir, workspace } from '../support/cli.ts';
import { hostFile, SERVER, suiteFile, writeFiles, type Files } from '../support/fixtures.ts';
import { add, app, caseOnFruit, expectError, expectQualified } from '../support/hosts.ts';
import { MAIL_CHECKS, mailingApp } from '../support/mailing-app.ts';
import { KINDS, noEngine, noNamespaces } from '../support/sandbox.ts';

const [postgres, mongodb, redis] = await Promise.all(
  (['postgres', 'mongodb', 'redis'] as const).map(findServer),
);

for (const kind of KINDS) {
  describe.skipIf(kind === 'docker' ? noEngine() : lacking('Redis', redis))(kind, () => {
    test('an app on standard ports qualifies, and its checks read a mailbox that is reset for each round', async () => {
      const lab = workspace();
      const env = { BUGWALK_NETWORK: kind === 'shared' ? kind : '' };
      const sandbox = ['--sandbox', kind === 'docker' ? kind : 'local'];
      const added = await lab.run(['host', 'add', app(mailingApp()), ...sandbox], { env });
      expect(added.json, added.stderr).toMatchObject({ baseline: { passed: 3, setAside: 0 }, warnings: [] });
      const kase = caseOnFruit({ 'checks/search.spec.ts': MAIL_CHECKS });
      expectQualified(await lab.run(['qualify', kase, '--quick', '--jobs', '2', ...sandbox], { env }));
    });
  });
}

test.skipIf(noNamespaces())(
  'an app that looks for a service which the host file lacks is told so',
  async () => {
    const looks = "import { connect } from 'node:net';\nconnect(6379).on('error', () => {});\n";
    const { warnings } = await add(workspace(), app({ 'src/server.js': looks + SERVER }));
    expect(warnings).toEqual([expect.stringContaining('Add redis to `services`')]);
  },
);

const canHideMongodb = mongodb && !/^\/usr\/bin$|\/Cellar\//.test(mongodb.bin);

describe.skipIf(lacking("MongoDB outside the system's folders", canHideMongodb))(
  'a server that is not installed',
  () => {
    const dir = () => app({ 'bugwalk.yaml': hostFile({ services: ['mongodb'] }) });

    /** A PATH with Node, the system's programs and these, which leaves out wherever MongoDB is. */
    function pathWith(programs: Files = {}) {
      const bin = writeFiles(tempDir(), programs);
      for (const name of Object.keys(programs)) chmodSync(join(bin, name), 0o755);
      symlinkSync(process.execPath, join(bin, 'node'));
      return { env: { PATH: `${bin}:/usr/bin:/bin` } };
    }

    test('is named, with the way to get it', async () => {
      const result = await workspace().run(['host', 'add', dir()], pathWith());
      expectError(result, 3, 'needs MongoDB', 'put its `mongod` on PATH');
    });

    test('is fetched with micromamba', async () => {
      const micromamba = `#!/bin/sh\nmkdir -p "$4/bin" && [ "$8" = mongodb ] && ln -s '${mongodb?.bin}/mongod' "$4/bin"\n`;
      const result = await workspace().run(['host', 'add', dir()], pathWith({ micromamba }));
      expect(result.json.baseline, result.stderr).toEqual({ passed: 2, setAside: 0 });
    });
  },
);

test('a value of BUGWALK_NETWORK that means nothing is refused', async () => {
  const result = await workspace().run(['host', 'add', app()], { env: { BUGWALK_NETWORK: 'host' } });
  expectError(result, 2, 'BUGWALK_NETWORK is host');
});

// Whoever is not root runs every other test in this way.
test.runIf(process.getuid?.() === 0 && !noNamespaces() && !lacking('PostgreSQL', postgres))(
  'an ordinary user gets a namespace too, with PostgreSQL on its standard port',
  async () => {
    const uid = 65534;
    const home = tempDir();
    chownSync(home, uid, uid);
    const dir = app({
      'bugwalk.yaml': hostFile({ services: ['postgres'] }),
      'test/items.test.js': suiteFile(`test('is itself, with a database', async () => {
        const { execSync } = await import('node:child_process');
        assert.equal(process.getuid(), ${uid});
        assert.equal(String(execSync('psql -Atc "SHOW port"')), '5432\\n');
      });`),
    });
    chmodSync(dirname(dir), 0o755);
    // The one capability lets the lab read its own code, wherever that is checked out.
    const user = `--reuid=${uid} --regid=${uid} --clear-groups --inh-caps=+dac_read_search --ambient-caps=+dac_read_search`;
    const { stdout } = await promisify(execFile)(
      'setpriv',
      [...user.split(' '), process.execPath, CLI, 'host', 'add', dir, '--json'],
      {
        cwd: home,
        env: { PATH: process.env.PATH, HOME: home, BUGWALK_HOME: home, BUGWALK_SANDBOX: 'local' },
      },
    );
    expect(JSON.parse(stdout).baseline).toEqual({ passed: 3, setAside: 0 });
  },
);
