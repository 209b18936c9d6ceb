import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { SERVICE_TITLES } from '../../../contract/services.ts';
import { MachineError, messageOf } from '../util/errors.ts';
import { condaCreate, findConda } from './download.ts';
import { findServer, howToGet, serverAt, SERVERS, type InstalledServer, type ServerName } from './servers.ts';
import { findOrInstall, toolsIn, type ToolOptions } from './store.ts';

/** Returns the installed server, or one downloaded earlier, or else downloads it from conda-forge. */
export async function provideServer(
  toolsDir: string,
  name: ServerName,
  options: ToolOptions,
): Promise<InstalledServer> {
  const installed = await findServer(name);
  if (installed) return installed;
  const missing = `This host needs ${SERVICE_TITLES[name]}, which is not installed. ${howToGet(name)}`;
  const wanted = SERVERS[name].conda;
  if (!wanted) throw new MachineError(missing);

  const stored = () => toolsIn(toolsDir, `${name}-`, 'bin', wanted.program)[0];
  const { folder, version } = await findOrInstall(toolsDir, name, stored, async (prefix) => {
    const conda = findConda();
    if (!conda) throw new MachineError(missing);
    options.note(`Getting ${wanted.name} from conda-forge (${basename(conda)}). This happens once.`);
    try {
      await rm(prefix, { recursive: true });
      await condaCreate(conda, prefix, wanted.name, options.signal);
      const fetched = await serverAt(join(prefix, 'bin', wanted.program));
      if (!fetched) throw new Error(`its ${wanted.program} does not run`);
      return fetched.version;
    } catch (error) {
      options.signal.throwIfAborted();
      throw new MachineError(`${missing}\nFrom conda-forge: ${messageOf(error)}`);
    }
  });
  return { bin: folder, version };
}
