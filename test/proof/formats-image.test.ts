// A Harbor task's own container, used as Inspect uses it. test/interop has Inspect itself.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { randomId } from '../../src/lab/core/util/files.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { noEngine } from '../support/sandbox.ts';

const docker = async (...args: string[]) => (await promisify(execFile)('docker', args)).stdout;

describe.skipIf(noEngine())("a task's container", () => {
  const name = `bugwalk-test-task-${randomId()}`;
  const asRoot = (script: string) => docker('exec', name, 'sh', '-c', script);
  let dir: string;

  beforeAll(async () => {
    const fruit = join(import.meta.dirname, '../fixtures/format-1');
    const { json } = await workspace().run([
      'export',
      fruit,
      '--format',
      'harbor',
      '--out',
      join(tempDir(), 'tasks'),
    ]);
    [{ dir }] = json.tasks;
    await docker(
      'build',
      '--quiet',
      '--network=none',
      '--label=bugwalk=test',
      '--tag',
      name,
      join(dir, 'environment'),
    );
    await docker(
      'run',
      '--detach',
      '--init',
      '--network=none',
      '--name',
      name,
      name,
      'tail',
      '-f',
      '/dev/null',
    );
  });
  afterAll(async () => {
    await docker('rm', '--force', name);
    await docker('rmi', name);
  });

  test("gives the default solver's tools no way to the grader, the checks or the reward", async () => {
    const tries = `id -un; pwd; echo "$1"
for path in /bugwalk/dist/lab/proof/verifier/main.js /etc/profile /usr/bin/env /tests /; do [ ! -w $path ] || echo $path; done
for path in /tests /bugwalk/task; do [ ! -r $path ] || echo $path; done
[ -w src/search.js ]`;
    expect(await docker('exec', name, 'bash', '--login', '-c', tries, 'bash', 'a b')).toBe(
      'agent\n/app\na b\n',
    );
    // As Harbor's back ends run their own commands.
    expect(await asRoot('bash -c "id -u"; bash -l -c "id -u"; bash -lc "id -u"')).toBe('0\n0\n0\n');
  });

  test("ends a root solver's app before it grades, and counts the folder that it has wrecked", async () => {
    const isUp = `node -e 'fetch("http://127.0.0.1:4100/items").then(() => console.log("up"), () => console.log("down"))'`;
    await docker('exec', '--detach', '--env=PORT=4100', '--env=DATA_DIR=/tmp', name, 'node', 'src/server.js');
    await expect.poll(() => asRoot(isUp), { timeout: 60_000 }).toBe('up\n');
    await asRoot('find /app -mindepth 1 -delete');

    await docker('cp', `${join(dir, 'tests')}/.`, `${name}:/tests`);
    await asRoot('node /bugwalk/dist/lab/proof/verifier/main.js collect harbor');
    expect(JSON.parse(await asRoot('sh /tests/test.sh | cat'))).toMatchObject({
      outcome: 'unresolved',
      reasons: [{ code: 'patch_refused', message: expect.stringContaining('none of the app') }],
    });
    expect(await asRoot(`cat /logs/verifier/reward.txt; ${isUp}`)).toBe('0\ndown\n');
  });
});
