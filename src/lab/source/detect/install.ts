import semver from 'semver';
import type { InstallOption } from './adjustments.ts';
import { captures, fileText, joinPath, textMatching, unique } from './files.ts';
import { scriptsRunByInstall } from './install-hooks.ts';
import { dependenciesOf, packageAt, pnpmWorkspace, type Package, type Project } from './packages.ts';
import { flagValue, shellQuoted, type ShellStep } from './shell.ts';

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

const installRoot = (project: Project, pkg: Package): Package =>
  (pkg.member && packageAt(project, '.')) || pkg;

export function detectPackageManager(project: Project, of: Package): Manager {
  const { tree } = project;
  const pkg = installRoot(project, of);
  const [, statedName, stated] = /^(npm|pnpm|yarn)@(\d[\w.-]*)/.exec(pkg.packageManager ?? '') ?? [];
  const lock = LOCKS.find(
    ([name, file]) => (statedName ?? name) === name && tree.has(joinPath(pkg.dir, file)),
  );
  const lockText = lock ? fileText(tree, joinPath(pkg.dir, lock[1])) : '';
  const name =
    statedName ?? lock?.[0] ?? (tree.has(joinPath(pkg.dir, 'pnpm-workspace.yaml')) ? 'pnpm' : 'npm');

  if (name === 'pnpm') {
    const version = stated ?? pnpmMajor(project, pkg, lockText);
    const env: Manager['env'] = parseInt(version) > 10 ? { pnpm_config_verify_deps_before_run: 'false' } : {};
    return { name, version, install: `pnpm install --${lock ? '' : 'no-'}frozen-lockfile`, env };
  }
  if (name !== 'yarn') return { name: 'npm', install: lock ? 'npm ci' : 'npm install', env: {} };
  const format = Number(/^__metadata:\n\s+version: (\d+)/m.exec(lockText)?.[1] ?? 0);
  const version = stated?.split('.')[0] ?? (format > 6 ? '4' : format > 4 ? '3' : format > 0 ? '2' : '1');
  const release = /yarn-?path:? +"?([^"\s]+)/i.exec(textMatching(tree, pkg.dir, /^\.yarnrc/))?.[1];
  const lost: Manager['env'] =
    release && !tree.has(joinPath(pkg.dir, release)) ? { YARN_IGNORE_PATH: '1' } : {};
  if (version === '1')
    return { name, version, install: `yarn install${lock ? ' --frozen-lockfile' : ''}`, env: lost };
  // Plug'n'Play leaves no node_modules/.bin, and keeps packages in a HOME that copies do not share.
  const env = { ...lost, YARN_NODE_LINKER: 'node-modules' };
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

/** The packages in use that each need their own install. */
export function installRoots(project: Project, used: Package[]): Package[] {
  const roots = project.packages.filter((pkg) => pkg.dir === '.' || (!pkg.member && used.includes(pkg)));
  return roots.filter((root) =>
    project.packages.some((pkg) => installRoot(project, pkg) === root && dependenciesOf(pkg).length > 0),
  );
}

const NATIVE = /^(bcrypt|argon2|sqlite3|better-sqlite3|esbuild|sharp)$/;

const migratesOnInstall = ({ scripts }: Package): boolean =>
  scriptsRunByInstall(scripts).some((script) =>
    /migrat|\bseed|\bdb[ :](push|reset|sync|init|setup)|drizzle-kit push/.test(script),
  );

export function installCommand(project: Project, pkg: Package): string {
  const { tree, notes, adjustments } = project;
  const { name, version, install } = detectPackageManager(project, pkg);
  const lock = LOCKS.find(([owner, file]) => owner === name && tree.has(joinPath(pkg.dir, file)))?.[1];
  if (!lock)
    notes.push(
      `${joinPath(pkg.dir, 'package.json')} has no lock file for ${name}, so two installs may differ.`,
    );

  // An install has this machine's network, so a hook that migrates could reach the user's own database.
  const has = (option: InstallOption) =>
    !!adjustments.install?.includes(option) ||
    (option === 'ignore-scripts' && project.packages.some(migratesOnInstall));
  const isBerry = name === 'yarn' && version !== '1';
  const unlocked = { npm: 'npm install', pnpm: 'pnpm install --no-frozen-lockfile', yarn: 'yarn install' };
  const adding = {
    npm: `npm install --no-save${has('legacy-peer-deps') ? ' --legacy-peer-deps' : ''}`,
    pnpm: 'pnpm add -D --ignore-workspace-root-check',
    yarn: `yarn add -D${isBerry ? '' : ' -W'}`,
  };
  const command = [
    has('unlocked') ? `${unlocked[name]}${isBerry ? ' --no-immutable' : ''}` : install,
    has('legacy-peer-deps') && name === 'npm' && '--legacy-peer-deps',
    has('ignore-engines') && !isBerry && (name === 'yarn' ? '--ignore-engines' : '--engine-strict=false'),
    has('ignore-scripts') && (isBerry ? '--mode=skip-build' : '--ignore-scripts'),
  ];
  const native = project.packages.flatMap(dependenciesOf).filter((each) => NATIVE.test(each));
  const rebuilder = name === 'yarn' && !isBerry ? 'npm' : name;
  const line = [
    ...(lock ? withoutMirrors(project, pkg, lock) : []),
    command.filter(Boolean).join(' '),
    ...(adjustments.nodePackages ? [`${adding[name]} ${adjustments.nodePackages.join(' ')}`] : []),
    ...(has('ignore-scripts') && native.length > 0
      ? [`${rebuilder} rebuild ${unique(native).join(' ')}`]
      : []),
  ].join(' && ');
  return pkg.dir === '.' ? line : `(cd ${shellQuoted(pkg.dir)} && ${line})`;
}

/** The registry of each public package in a lock file. A scoped one may be private, and is left alone. */
export const registriesIn = (lock: string): string[] =>
  captures(lock, /(https?:\/\/[\w.:/-]+?)\/[\w.-]+\/-\/[\w.+-]+\.tgz/g);

/**
 * A lock file may name a mirror that one contributor used. The install's own copy of the file gets the most common
 * registry instead. Its hashes still pin each package to the same bytes.
 */
function withoutMirrors({ tree, adjustments }: Project, pkg: Package, lock: string): string[] {
  const named = registriesIn(String(tree.get(joinPath(pkg.dir, lock))?.bytes));
  const count = (registry: string) => named.filter((each) => each === registry).length;
  const [usual, ...rare] = unique(named).sort((a, b) => count(b) - count(a));
  const [from, to] = adjustments.install?.includes('configured-registry')
    ? [unique(named), '$(npm config get registry | sed "s#/*\\$##")']
    : [rare, usual];
  if (from.length === 0) return [];
  const edits = from.map((registry) => `-e "s#${registry}/#${to}/#"`).join(' ');
  return [`sed ${edits} ${lock} > lock.tmp && mv lock.tmp ${lock}`];
}

/** `node --env-file` fails without its file. An empty one is enough, since `env` has the values. */
export function envFileCommands({ tree, adjustments }: Project, dir: string, steps: ShellStep[]): string[] {
  const named = steps.flatMap((step) => {
    const file = flagValue(step.words, /^--env-file$/) ?? (step.words[0] === 'env-cmd' ? '.env' : undefined);
    return file ? joinPath(step.dir, file) : [];
  });
  const absent = unique([
    ...named,
    ...(adjustments.install?.includes('env-file') ? [joinPath(dir, '.env')] : []),
  ]).filter((path) => !tree.has(path) && !/^(\.\.|\/)/.test(path));
  return absent.length > 0 ? [`touch ${absent.map(shellQuoted).join(' ')}`] : [];
}
