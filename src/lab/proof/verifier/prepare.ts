// What runs while a task's image is built. The image holds no clean code.
import { chown, mkdir, symlink, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  findBrowser,
  inTempFolder,
  packagePath,
  QUIET_FLAGS,
  randomId,
  shellWord,
  treeOf,
  writeFolder,
} from '../../core/index.ts';
import {
  Box,
  commandOptions,
  installedLayer,
  lentPackages,
  runStep,
  userPath,
  type CopyBench,
} from '../../engine/index.ts';
import type { Host } from '../../source/index.ts';
import { EXACT_BYTES } from '../bundle/index.ts';
import { imageInstallEnvironment, withVerifierBench } from './bench.ts';
import { AGENT_USER, BROWSER, BROWSERS, SERVICE_STARTER, SERVICES_READY, START_SERVICES } from './places.ts';
import { startRepository } from './repository.ts';
import { buggyHost } from './task.ts';
import { clearUser, runImageProgram } from './users.ts';

/** One time for every file, so that none stands out. */
const MTIME = new Date('2000-01-01T00:00:00Z');
const { name, uid } = AGENT_USER;

/** Keeps the install that the verifier's copies start from, out of every other user's reach. */
export async function prepareInstall(): Promise<void> {
  await withVerifierBench(await buggyHost(), (bench) => installedLayer(bench, 'install'));
}

/** Makes the agent's folder: the buggy tree with one commit, and an install of its own. */
export async function prepareWork(work: string): Promise<void> {
  const host = await buggyHost();
  const giveToAgent = (path: string) => runImageProgram('chown', ['-hR', `${uid}:${uid}`, path]);
  await writeFile('/etc/passwd', `${name}:*:${uid}:${uid}::/home/${name}:/bin/bash\n`, { flag: 'a' });
  await writeFile('/etc/group', `${name}:*:${uid}:\n`, { flag: 'a' });
  await mkdir(`/home/${name}`, { recursive: true, mode: 0o700 });
  await giveToAgent(`/home/${name}`);

  const lent = await lentPackages(host);
  await runImageProgram('rm', ['-rf', work]);
  await writeFolder(work, new Map([...host.tree, ...(lent ?? [])]));
  await giveToAgent(work);
  if (!lent) await withVerifierBench(host, (bench) => installIn(work, bench));
  // The install may have changed some of the app's files.
  await writeFolder(work, host.tree);
  for (const path of host.tree.keys()) await utimes(join(work, path), MTIME, MTIME);

  await addRepository(work, host);
  await giveToAgent(work);
  await linkBrowser(work, host);
  await addServiceStarter(host);
}

async function installIn(work: string, bench: CopyBench): Promise<void> {
  const tmp = `/tmp/${randomId()}`;
  await mkdir(tmp);
  await chown(tmp, uid, uid);
  const env = { PATH: userPath().join(':'), ...(await imageInstallEnvironment(tmp)) };
  const box = Object.assign(new Box({ root: work, tmp, id: randomId(), env, uid }), {
    destroy: () => clearUser(uid),
  });
  const options = { ...commandOptions(bench, {}), cwd: '', path: ['node_modules/.bin'] };
  await runStep(bench, 'agent', box, 'install', options).finally(box.destroy);
}

async function addRepository(work: string, { tree }: Host): Promise<void> {
  await runImageProgram('rm', ['-rf', `${work}/.git`]);
  await inTempFolder(async (dir) =>
    runImageProgram('mv', [(await startRepository(dir, tree)).path, `${work}/.git`]),
  );
  // The commit has each file's exact bytes, whatever the app's own .gitattributes asks for.
  const info = { exclude: 'node_modules\n.venv\n__pycache__\n', attributes: `${EXACT_BYTES}\n` };
  await writeFolder(`${work}/.git/info`, treeOf(info));
  // SWE-bench's harness runs git there as root.
  await runImageProgram('git', ['config', '--system', '--add', 'safe.directory', work]);
  const settings = { 'core.bare': 'false', 'user.name': name, 'user.email': `${name}@example.invalid` };
  for (const setting of Object.entries(settings))
    await runImageProgram('git', ['-C', work, 'config', ...setting]);
  await runImageProgram('git', ['-C', work, 'read-tree', 'HEAD']);
}

/** Puts the browser where the app's own Playwright looks. */
async function linkBrowser(work: string, { file }: Host): Promise<void> {
  const browser = await findBrowser();
  await mkdir(BROWSERS, { recursive: true });
  if (browser) await symlink(browser.path, BROWSER);
  const link = `node ${shellWord(packagePath('dist/runner/link-browser.cjs'))} ${QUIET_FLAGS.join(' ')}`;
  for (const { dir = file.dir ?? '' } of file.suite)
    await runImageProgram('sh', [
      '-c',
      `cd ${shellWord(join(work, dir))} && PLAYWRIGHT_BROWSERS_PATH=${BROWSERS} ${link}`,
    ]);
}

/** Adds the command that starts the host's services. It returns once they serve, and leaves them running. */
async function addServiceStarter({ file: { services, databases, database_users } }: Host): Promise<void> {
  if (!services) return;
  const settings = shellWord(JSON.stringify({ services, databases, database_users }));
  const script = `#!/bin/sh
log=$(mktemp)
(setsid ${process.execPath} ${packagePath(SERVICE_STARTER)} ${settings}; echo 'The services have ended.') </dev/null >"$log" 2>&1 &
until [ -s "$log" ]; do sleep 0.1; done
cat "$log"
grep -qF '${SERVICES_READY}' "$log"
`;
  await writeFile(`/usr/local/bin/${START_SERVICES}`, script, { mode: 0o755 });
}
