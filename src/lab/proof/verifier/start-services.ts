// What `start-services` runs in a task's container: the host's services, for the agent to try the app with.
// Its argument is the part of the host file that names them. It runs until it is killed.
import { chown, mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { STANDARD_PORTS, type ServiceName } from '../../../contract/services.ts';
import { findServer, messageOf, randomId } from '../../core/index.ts';
import { Box, CopyServices, userPath, type Sandbox, type ServiceSettings } from '../../engine/index.ts';
import { AGENT_USER, SERVICES_READY } from './places.ts';

/** PostgreSQL refuses to run as root. */
const uid = process.getuid?.() === 0 ? AGENT_USER.uid : undefined;

async function open(name: ServiceName): Promise<Sandbox> {
  const root = await mkdtemp(join(tmpdir(), `${name}-`));
  const tmp = join(root, 'tmp');
  await mkdir(tmp);
  if (uid) for (const folder of [root, tmp]) await chown(folder, uid, uid);
  const server = name === 'smtp' ? undefined : await findServer(name);
  const env = { PATH: [server?.bin ?? [], userPath()].flat().join(':'), BUGWALK_NODE: process.execPath };
  const box = new Box({ root, tmp, id: randomId(), env, uid });
  return Object.assign(box, { destroy: () => box.killAll() });
}

try {
  const settings = JSON.parse(process.argv[2] ?? '{}') as ServiceSettings;
  const services = await CopyServices.start(
    { settings, open, signal: new AbortController().signal },
    STANDARD_PORTS,
  );
  process.once('SIGTERM', () => void services.stop());
  console.log(SERVICES_READY);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
