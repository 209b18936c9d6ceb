import semver from 'semver';
import { at, textOf } from './files.ts';
import { dependenciesOf, packageAt, pnpmWorkspace, type Package, type Project } from './packages.ts';
import { quoted } from './shell.ts';

export interface Manager {
  name: 'npm' | 'pnpm' | 'yarn';
  version?: string;
  install: string;
  env: Record<string, string>;
}

const LOCKS = [
  ['pnpm', 'pnpm-lock.yaml'],
  ['npm', 'package-lock.json'],
  ['npm', 'npm-shrinkwrap.json'],
  ['yarn', 'yarn.lock'],
] as const;
const LTS_NAMES = ['fermium', 'gallium', 'hydrogen', 'iron', 'jod', 'krypton'];

const ownerOf = (project: Project, pkg: Package): Package => (pkg.member && packageAt(project, '.')) || pkg;

export function managerOf(project: Project, of: Package): Manager {
  const { tree } = project;
  const pkg = ownerOf(project, of);
  const [, statedName, stated] = /^(npm|pnpm|yarn)@(\d[\w.-]*)/.exec(pkg.packageManager ?? '') ?? [];
  const lock = LOCKS.find(([name, file]) => (statedName ?? name) === name && tree.has(at(pkg.dir, file)));
  const lockText = lock ? textOf(tree, at(pkg.dir, lock[1])) : '';
  const name = statedName ?? lock?.[0] ?? (tree.has(at(pkg.dir, 'pnpm-workspace.yaml')) ? 'pnpm' : 'npm');

  if (name === 'pnpm') {
    const version = stated ?? pnpmMajor(project, pkg, lockText);
    const env: Manager['env'] = parseInt(version) > 10 ? { pnpm_config_verify_deps_before_run: 'false' } : {};
    return { name, version, install: `pnpm install --${lock ? '' : 'no-'}frozen-lockfile`, env };
  }
  if (name !== 'yarn') return { name: 'npm', install: lock ? 'npm ci' : 'npm install', env: {} };
  const format = Number(/^__metadata:\n\s+version: (\d+)/m.exec(lockText)?.[1] ?? 0);
  const version = stated?.split('.')[0] ?? (format > 6 ? '4' : format > 4 ? '3' : format > 0 ? '2' : '1');
  if (version === '1')
    return { name, version, install: `yarn install${lock ? ' --frozen-lockfile' : ''}`, env: {} };
  // Plug'n'Play leaves no node_modules/.bin, and keeps packages in a HOME that copies do not share.
  const env = { YARN_NODE_LINKER: 'node-modules' };
  return { name, version, install: `yarn install --${lock ? '' : 'no-'}immutable`, env };
}

function pnpmMajor(project: Project, pkg: Package, lockText: string): string {
  const format = Number(/^lockfileVersion: ['"]?([\d.]+)/m.exec(lockText)?.[1] ?? 9);
  if (format < 9) return format >= 6 ? '8' : format >= 5.4 ? '7' : '6';
  // pnpm 9 and later share a format. From 10 on, a dependency's install script runs only if the app lists it.
  const settings = Object.keys(pnpmWorkspace(project.tree)).filter(
    (key) => !/^(packages|catalogs?)$/.test(key),
  );
  const isNew = settings.length > 0 || Object.keys(pkg.pnpm).some((key) => /^(only|ignored)Built/.test(key));
  const allowed = semver.validRange(pkg.engines.pnpm ?? '*') ?? '*';
  const majors = isNew ? ['10', '11', '12'] : ['9', '10', '11', '12'];
  return majors.find((major) => semver.intersects(allowed, major)) ?? '10';
}

/** The packages, among those in use, that each need an install of their own. */
export function installRoots(project: Project, used: Package[]): Package[] {
  const roots = project.packages.filter((pkg) => pkg.dir === '.' || (!pkg.member && used.includes(pkg)));
  return roots.filter((root) =>
    project.packages.some((pkg) => ownerOf(project, pkg) === root && dependenciesOf(pkg).length > 0),
  );
}

export function installCommand(project: Project, pkg: Package): string {
  const { install } = managerOf(project, pkg);
  if (!LOCKS.some(([, file]) => project.tree.has(at(pkg.dir, file)))) {
    project.notes.push(`${at(pkg.dir, 'package.json')} has no lock file, so two installs may differ.`);
  }
  return pkg.dir === '.' ? install : `(cd ${quoted(pkg.dir)} && ${install})`;
}

/** The Node versions that the app states, nearest first. */
export function nodeOf(project: Project, dir: string): string | undefined {
  const places = [dir, '.'];
  const pinned = places
    .flatMap((place) => [
      /^\s*([^#\s]+)/m.exec(textOf(project.tree, at(place, '.nvmrc')))?.[1],
      /^\s*([^#\s]+)/m.exec(textOf(project.tree, at(place, '.node-version')))?.[1],
      /^node(?:js)?[ \t]+(\S+)/m.exec(textOf(project.tree, at(place, '.tool-versions')))?.[1],
      packageAt(project, place)?.volta.node,
    ])
    .map(rangeOf)
    .find(Boolean);
  const engines = places.map((place) => rangeOf(packageAt(project, place)?.engines.node)).find(Boolean);
  if (!pinned || !engines) return pinned ?? engines;
  if (semver.subset(pinned, engines) || !semver.intersects(pinned, engines)) return pinned;
  return engines.includes('||') || engines.includes(' - ') ? pinned : `${pinned} ${engines}`;
}

/** An exact version also admits later ones of its major, since few machines can get every patch release. */
function rangeOf(stated = ''): string | undefined {
  const lts = LTS_NAMES.indexOf(stated.toLowerCase().replace('lts/', ''));
  if (lts >= 0) return String(14 + 2 * lts);
  const range = stated.trim().replace(/^v/, '');
  if (/^\d+\.\d+(\.\d+)?$/.test(range)) return semver.validRange(range) ? `^${range}` : undefined;
  return /\d/.test(range) && semver.validRange(range) ? range : undefined;
}
