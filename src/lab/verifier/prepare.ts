// What runs while a task's image is built. The clean code is not there to be had.
import { existsSync } from 'node:fs';
import { chown, mkdir, symlink, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { randomId, shellWord } from '../base/files.ts';
import { packagePath } from '../base/package.ts';
import type { Bench } from '../copy/bench.ts';
import { commandOptions, runStep } from '../copy/commands.ts';
import { installedLayer } from '../copy/install.ts';
import { lentPackages } from '../copy/lend.ts';
import type { Host } from '../host/host.ts';
import { findBrowser, QUIET_FLAGS } from '../machine/browser.ts';
import { findServer } from '../machine/servers.ts';
import { inTempFolder } from '../patch/git.ts';
import { Box } from '../sandbox/box.ts';
import { userPath } from '../sandbox/local/environment.ts';
import { writeFolder } from '../tree/folder.ts';
import { treeOf } from '../tree/tree.ts';
import { installing, onBench } from './bench.ts';
import { AGENT_USER, BROWSER, BROWSERS } from './places.ts';
import { startRepository } from './repository.ts';
import { buggyHost } from './task.ts';
import { must, sweep } from './users.ts';

/** One time for every file, so that none stands out. */
const MTIME = new Date('2000-01-01T00:00:00Z');
const { name, uid } = AGENT_USER;

/** Keeps the install that the verifier's copies start from, out of every other user's reach. */
export async function prepareInstall(): Promise<void> {
  await onBench(await buggyHost(), {}, (bench) => installedLayer(bench, 'install'));
}

/** Makes the agent's folder: the buggy tree with one commit, and an install of its own. */
export async function prepareWork(work: string): Promise<void> {
  const host = await buggyHost();
  const giveToAgent = (path: string) => must('chown', ['-hR', `${uid}:${uid}`, path]);
  await writeFile('/etc/passwd', `${name}:*:${uid}:${uid}::/home/${name}:/bin/bash\n`, { flag: 'a' });
  await writeFile('/etc/group', `${name}:*:${uid}:\n`, { flag: 'a' });
  await mkdir(`/home/${name}`, { recursive: true, mode: 0o700 });
  await giveToAgent(`/home/${name}`);

  const lent = await lentPackages(host);
  await must('rm', ['-rf', work]);
  await writeFolder(work, new Map([...host.tree, ...(lent ?? [])]));
  await giveToAgent(work);
  if (!lent) await onBench(host, {}, (bench) => installIn(work, bench));
  // The install may have touched some.
  await writeFolder(work, host.tree);
  for (const path of host.tree.keys()) await utimes(join(work, path), MTIME, MTIME);

  await addRepository(work, host);
  await giveToAgent(work);
  await linkTools(work, host);
}

async function installIn(work: string, bench: Bench): Promise<void> {
  const tmp = `/tmp/${randomId()}`;
  await mkdir(tmp);
  await chown(tmp, uid, uid);
  const env = { PATH: userPath().join(':'), ...(await installing(tmp)) };
  const box = Object.assign(new Box({ root: work, tmp, id: randomId(), env, uid }), {
    destroy: () => sweep(uid),
  });
  const options = { ...commandOptions(bench, {}), cwd: '', path: ['node_modules/.bin'] };
  await runStep(bench, 'agent', box, 'install', options).finally(box.destroy);
}

async function addRepository(work: string, { tree }: Host): Promise<void> {
  await must('rm', ['-rf', `${work}/.git`]);
  await inTempFolder(async (dir) => must('mv', [(await startRepository(dir, tree)).path, `${work}/.git`]));
  // The commit has each file's exact bytes, whatever the app's own .gitattributes asks for.
  const info = { exclude: 'node_modules\n.venv\n__pycache__\n', attributes: '* -text -ident -filter\n' };
  await writeFolder(`${work}/.git/info`, treeOf(info));
  // SWE-bench's harness runs git there as root.
  await must('git', ['config', '--system', '--add', 'safe.directory', work]);
  const settings = { 'core.bare': 'false', 'user.name': name, 'user.email': `${name}@example.invalid` };
  for (const setting of Object.entries(settings)) await must('git', ['-C', work, 'config', ...setting]);
  await must('git', ['-C', work, 'read-tree', 'HEAD']);
}

/** Puts the browser where the app's own Playwright looks, and PostgreSQL's server on the PATH. */
async function linkTools(work: string, { file }: Host): Promise<void> {
  const browser = await findBrowser();
  await mkdir(BROWSERS, { recursive: true });
  if (browser) await symlink(browser.path, BROWSER);
  const link = `node ${shellWord(packagePath('dist/runner/link-browser.cjs'))} ${QUIET_FLAGS.join(' ')}`;
  for (const { dir = file.dir ?? '' } of file.suite)
    await must('sh', [
      '-c',
      `cd ${shellWord(join(work, dir))} && PLAYWRIGHT_BROWSERS_PATH=${BROWSERS} ${link}`,
    ]);

  const postgres = file.services?.includes('postgres') ? await findServer('postgres') : undefined;
  for (const program of postgres ? ['initdb', 'pg_ctl'] : []) {
    const path = `/usr/local/bin/${program}`;
    if (!existsSync(path)) await symlink(`${postgres?.bin}/${program}`, path);
  }
}
