import type { Suite } from '../../contract/host.ts';
import type { Tree } from '../tree/tree.ts';
import { buildSteps } from './build.ts';
import { databaseOf } from './database.ts';
import type { Detected } from './detected.ts';
import { envOf } from './env.ts';
import { codeIn, textOfAll, unique } from './files.ts';
import { installCommand, installRoots, managerOf, nodeOf } from './install.ts';
import { dependenciesOf, packageAt, projectOf, scriptOf, type Project } from './packages.ts';
import { pythonApp, type PythonApp } from './python.ts';
import { dataPathsOf, readyPathsOf } from './routes.ts';
import { commandOf } from './shell.ts';
import { sourceOf } from './source.ts';
import { entryStart, nodeStart, type Start } from './start.ts';
import { bareSuites, nodeSuites, type FoundSuite } from './suites.ts';

export { hostFileText, withValues } from './host-text.ts';
export { dataPathsOf, type Detected };

const QUESTIONS = {
  start: 'Which command starts the app? It must listen on $PORT.',
  suite: 'Which command runs the tests? It must be Playwright, or write JUnit XML to $REPORT_FILE.',
  source: 'Which files may a bug or a fix change? Give folders or globs, such as src/**.',
};

/** Works out a host file from an app's files alone. It runs nothing. */
export function detectHost(tree: Tree, folderName: string): Detected {
  const project = projectOf(tree);
  const python = pythonApp(project);
  const start = startOf(project, python);
  const dir =
    start?.server.dir ?? (project.packages.length === 1 ? project.packages[0]?.dir : python?.dir) ?? '.';
  const startDirs = [dir, ...[...(start?.steps ?? []), ...(start?.build ?? [])].map((step) => step.dir)];
  const tested = project.packages.filter(
    (pkg) => pkg.member || startDirs.includes(pkg.dir) || /(^|\/)(e2e|tests?)$/.test(pkg.dir),
  );
  const suites = [
    ...(tested.length > 0 ? nodeSuites(project, tested) : bareSuites(project)),
    ...(python?.suites ?? []),
  ];

  const running = [...(start?.steps ?? []), ...suites.flatMap((suite) => [...suite.steps, ...suite.servers])];
  const lifted = [...(start?.build ?? []), ...suites.flatMap((suite) => suite.build)];
  const used = project.packages.filter(
    (pkg) => tested.includes(pkg) || [...running, ...lifted].some((step) => step.dir === pkg.dir),
  );
  const build = buildSteps(project, used, running, lifted);
  const roots = installRoots(project, used);
  const manager = roots.map((pkg) => managerOf(project, pkg)).find(({ name }) => name !== 'npm');
  const usedPython = python && (python.suites.length > 0 || python.start === start) ? python : undefined;
  const database = databaseOf(project, dir, used, usedPython);
  const dirs = [...used.map((pkg) => pkg.dir), ...(usedPython ? [usedPython.dir] : []), dir];
  const port = start?.port ?? suites.find((suite) => suite.appPort)?.appPort;
  const dataPaths = dataPathsOf(tree);
  const readyPaths = readyPathsOf(tree, dir, dataPaths);

  const draft = withoutEmpty({
    version: 1,
    name: nameOf(packageAt(project, '.')?.name, folderName),
    dir: dir === '.' ? undefined : dir,
    node: nodeOf(project, dir),
    package_manager: manager && `${manager.name}@${manager.version}`,
    install: [...roots.map((pkg) => installCommand(project, pkg)), usedPython?.install]
      .filter(Boolean)
      .join(' && '),
    build: commandOf(build, dir),
    services: database.postgres ? ['postgres'] : [],
    migrate: commandOf(database.migrate, dir),
    seed: commandOf(database.seed, dir),
    start: commandOf(start?.steps ?? [], dir),
    port,
    ports: unique([...(start?.ports ?? []), ...suites.flatMap((suite) => suite.ports)]).filter(
      (each) => each !== port,
    ),
    env: {
      ...envOf(project, ['.', ...dirs], used.flatMap(dependenciesOf)),
      ...manager?.env,
      ...usedPython?.env,
    },
    suite: suitesOf(suites, dir),
    source: sourceOf(
      tree,
      dirs,
      project.packages.map((pkg) => pkg.dir),
    ),
  });
  noteLimits(project, dir, draft);
  const missing = (['start', 'suite', 'source'] as const)
    .filter((key) => draft[key] === undefined)
    .map((key) => ({ key, question: QUESTIONS[key] }));
  return { draft, missing, notes: unique(project.notes), readyPaths, dataPaths };
}

/** A Python app's package.json is mostly for its styles and scripts, so only a start script at the top beats it. */
function startOf(project: Project, python: PythonApp | undefined): Start | undefined {
  if (python?.start && !scriptOf(packageAt(project, '.'), 'start')) return python.start;
  for (const pkg of project.packages) {
    const start = nodeStart(project, pkg);
    if (start) return start;
  }
  return python?.start ?? entryStart(project, { dir: '.' });
}

/** A package's name is often a leftover, such as "server" or "tests". */
function nameOf(packageName = '', folderName: string): string {
  const tidy = (name: string) =>
    [
      ...name
        .normalize()
        .replace(/[^\p{L}\p{M}\p{N} ._-]+/gu, '-')
        .replace(/^[^\p{L}\p{N}]+/u, ''),
    ]
      .slice(0, 80)
      .join('')
      .trim();
  const own = tidy(packageName.replace(/^@.*\//, ''));
  const isGeneric = /^(|app|api|web|server|backend|frontend|root|monorepo|tests?|project|my-app)$/.test(own);
  return (isGeneric ? tidy(folderName) : own) || own || 'app';
}

function suitesOf(found: FoundSuite[], hostDir: string): Suite | Suite[] {
  const labels = found.map(({ name, dir }) => (dir === '.' ? name : `${dir} ${name}`));
  const suites = found.map(({ runner, steps, dir }, index) => {
    const earlier = labels.slice(0, index).filter((label) => label === labels[index]).length;
    return {
      ...(found.length > 1 && { name: `${labels[index]}${earlier > 0 ? ` ${earlier + 1}` : ''}` }),
      runner,
      command: commandOf(steps, dir),
      ...(dir !== hostDir && { dir }),
    };
  });
  return suites.length === 1 && suites[0] ? suites[0] : suites;
}

function noteLimits(project: Project, dir: string, draft: Detected['draft']): void {
  const { tree, notes } = project;
  const code = textOfAll(tree, dir, codeIn(tree, dir));
  if (dir !== '.') notes.push(`The app seems to live in ${dir}.`);
  if (draft.port) notes.push(`The app or its tests name port ${draft.port}, so local copies take turns.`);
  if (code.includes('next/font/google')) {
    notes.push(
      'The build downloads Google fonts. With no network, set NEXT_FONT_GOOGLE_MOCKED_RESPONSES in env.',
    );
  }
  if (
    !draft.node &&
    (/strip-types|"node [^"]*\.ts\b/.test(JSON.stringify(draft)) || code.includes('node:sqlite'))
  ) {
    notes.push(
      'The app states no Node version, but seems to need 22 or later. Set node if this machine has less.',
    );
  }
  const others = project.packages
    .flatMap(dependenciesOf)
    .filter((name) => /^(cypress|ava|tap|tape|jasmine|uvu|karma)$/.test(name));
  if (others.length > 0) {
    notes.push(
      `Tests on ${unique(others).join(', ')} are left out. Add a junit suite if they can write JUnit XML.`,
    );
  }
}

function withoutEmpty(draft: Detected['draft']): Detected['draft'] {
  const says = (value: unknown) =>
    typeof value === 'object' && value ? Object.keys(value).length > 0 : Boolean(value);
  return Object.fromEntries(Object.entries(draft).filter(([, value]) => says(value)));
}
