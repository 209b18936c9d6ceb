// Finds the faults that no repair can fix, so that `host add` stops before the install.
import { posix } from 'node:path';
import type { Detected } from './detected.ts';
import type { EnvContext } from './env.ts';
import { exists, joinPath } from './files.ts';
import { dependenciesOf, type Package, type Project } from './packages.ts';
import type { Start } from './start.ts';

/** An absolute path to a SQLite file, on a line that reads no variable. */
const ABSOLUTE_SQLITE_PATH =
  /^(?!.*(?:env|\|\||\?\?|\bor\b|default))[^\n]{0,200}?[=(:,]\s*['"](?:sqlite[\w+]*:\/\/\/|file:)?(\/(?:tmp|var|data|home|opt|srv|app)\/[\w./-]*\.(?:db|sqlite3?))['"]/m;

export function fatalFaults(
  project: Project,
  used: Package[],
  { services, code }: Pick<EnvContext, 'services' | 'code'>,
  start?: Start,
): Detected['fatal'] {
  const { tree, packages } = project;
  const faults: Detected['fatal'] = [];
  for (const pkg of used) {
    for (const [name, source] of Object.entries({ ...pkg.dependencies, ...pkg.devDependencies })) {
      const folder = /^(?:file|link):(.*)/.exec(source)?.[1];
      const isAbsent = folder
        ? posix.isAbsolute(folder) ||
          joinPath(pkg.dir, folder).startsWith('..') ||
          (joinPath(pkg.dir, folder) !== '.' && !exists(tree, joinPath(pkg.dir, folder)))
        : source.startsWith('workspace:') && ![...tree.keys()].some((path) => path.endsWith('/package.json'));
      if (!isAbsent) continue;
      const message = `${joinPath(pkg.dir, 'package.json')} takes ${name} from ${source}, which is not in this folder. Add the folder that holds both, with its git submodules checked out`;
      faults.push({ key: 'install', message });
    }
  }
  const program = start?.server.words[0] ?? '';
  if (/^(bun|deno)$/.test(program) && !packages.flatMap(dependenciesOf).includes(program))
    faults.push({
      key: 'start',
      message: `The app starts with ${program}, and hosts run on Node or Python. Give a command that starts it on Node`,
    });
  const shared = ABSOLUTE_SQLITE_PATH.exec(code)?.[1];
  if (shared) {
    const message = `The code keeps its data in ${shared}, which all copies would share, and no reset would reach. Make that path a setting, and give it in \`env\` below $DATA_DIR`;
    faults.push({ key: 'env', message });
  }
  if (services.unserved) {
    const message = `The app keeps its data in ${services.unserved}, which the lab cannot give a copy. Set it to PostgreSQL, MySQL, MongoDB or SQLite under \`services\` and \`env\``;
    faults.push({ key: 'env', message });
  }
  return faults;
}
