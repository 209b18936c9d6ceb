import type { Tree } from '../../core/index.ts';
import type { Adjustments } from './adjustments.ts';
import { buildSteps } from './build.ts';
import { detectCommands } from './commands.ts';
import type { Detected } from './detected.ts';
import { detectEnv, type EnvContext } from './env.ts';
import { envFilesIn } from './evidence/env-files.ts';
import { fatalFaults } from './fatal.ts';
import { appCodePaths, portsIn, textOfAll, unique } from './files.ts';
import { detectPackageManager, envFileCommands, installCommand, installRoots } from './install.ts';
import { dependenciesIn, detectLayout, type Layout } from './layout.ts';
import { migrateCandidates, seedCandidates } from './migrations.ts';
import { dependenciesOf, packageAt, readProject, type Project } from './packages.ts';
import { dataPathsOf, readyPathsOf } from './routes.ts';
import { sqlAlchemyUrl } from './service-env.ts';
import { detectServices } from './services.ts';
import { detectSourceGlobs } from './source.ts';
import { detectNodeRange, detectPythonRange } from './versions.ts';

const QUESTIONS = {
  start: 'Which command starts the app? It must listen on $PORT.',
  suite: 'Which command runs the tests? It must be Playwright, or write JUnit XML to $REPORT_FILE.',
  source: 'Which files may a bug or a fix change? Give folders or globs, such as src/**.',
};

/** Works out a host file from an app's files alone. It runs nothing. */
export function detectHost(tree: Tree, folderName: string, adjustments: Adjustments = {}): Detected {
  const project = readProject(tree, adjustments);
  const layout = detectLayout(project);
  const { dir, start, suites, used, python, seen } = layout;
  const dirs = unique([...used.map((pkg) => pkg.dir), ...(python ? [python.dir] : []), dir]);

  const dependencies = dependenciesIn(layout);
  const code = textOfAll(tree, '.', appCodePaths(tree, '.'));
  const files = envFilesIn(tree, [dir, '.', ...dirs]);
  const services = detectServices(project, dependencies, files, code);
  const context: EnvContext = { project, dir, files, services, dependencies, code };
  const env = detectEnv(context);

  const data = { project, dir, used, python, engine: services.engine, seen };
  const [migrations, seeds] = [migrateCandidates(data), seedCandidates(data)];
  const commands = detectCommands(context, layout, env.values, {
    build: [...buildSteps(project, used, layout.running, layout.lifted), ...(python?.build ?? [])],
    migrate: migrations[adjustments.migrate ?? 0] ?? [],
    seed: seeds[adjustments.seed ?? 0] ?? [],
  });
  const roots = installRoots(project, used);
  const manager = roots.map((pkg) => detectPackageManager(project, pkg)).find(({ name }) => name !== 'npm');
  const port =
    start?.port ?? suites.find((suite) => suite.appPort)?.appPort ?? apiPortForFrontEnd(project, layout);
  const otherPorts = (ports: number[]) => unique(ports).filter((each) => each !== port);

  const draft = withoutEmpty({
    version: 1,
    name: chooseHostName(packageAt(project, '.')?.name, folderName),
    dir: dir === '.' ? undefined : dir,
    node: adjustments.node ?? (used.length > 0 || !python ? detectNodeRange(project, dir) : undefined),
    python: python && (adjustments.python ?? detectPythonRange(project, python.dir)),
    python_tools: python?.tools,
    package_manager: manager && `${manager.name}@${manager.version}`,
    install: [
      ...envFileCommands(project, dir, [...layout.running, ...migrations.flat(), ...seeds.flat()]),
      ...roots.map((pkg) => installCommand(project, pkg)),
      ...(python?.install ? [python.install] : []),
    ].join(' && '),
    services: services.services,
    databases: adjustments.databases,
    database_users: adjustments.databaseUsers,
    ...commands,
    port,
    ports: otherPorts([...(start?.ports ?? []), ...suites.flatMap((suite) => suite.ports)]),
    env: { ...sqlAlchemyUrl(services, dependencies, code), ...manager?.env, ...python?.env, ...env.values },
    source: detectSourceGlobs(
      tree,
      dirs,
      project.packages.map((pkg) => pkg.dir),
    ),
    limits: adjustments.limits,
  });
  const dataPaths = dataPathsOf(tree);
  return {
    draft,
    missing: (['start', 'suite', 'source'] as const)
      .filter((key) => draft[key] === undefined)
      .map((key) => ({ key, question: QUESTIONS[key] })),
    fatal: fatalFaults(project, used, context, start),
    candidates: { start: layout.starts, migrate: migrations.length, seed: seeds.length },
    leftOut: env.leftOut,
    optional: env.optional,
    notes: unique([...(start?.notes ?? []), ...project.notes, ...caveatNotes(project, draft)]),
    readyPaths: readyPathsOf(tree, dir, dataPaths),
    besidePorts: otherPorts(start?.ports ?? []),
    dataPaths,
  };
}

/** A browser suite in another package starts its own front end, which expects the API on the port in its env file. */
function apiPortForFrontEnd({ tree }: Project, { dir, suites }: Layout): number | undefined {
  const frontEndDirs = suites
    .filter((suite) => suite.servers.length > 0 && suite.dir !== dir)
    .map((suite) => suite.dir);
  const urls = envFilesIn(tree, frontEndDirs)
    .filter(({ kind }) => kind === 'loaded')
    .flatMap(({ values }) => Object.entries(values).filter(([name]) => /API|BACKEND/.test(name)));
  return portsIn(urls.join('\n'), /(?:localhost|127\.0\.0\.1):(\d+)/g)[0];
}

/** A package's name is often a leftover, such as "server" or "tests". */
function chooseHostName(packageName = '', folderName: string): string {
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

function caveatNotes(project: Project, draft: Detected['draft']): string[] {
  const others = project.packages
    .flatMap(dependenciesOf)
    .filter((name) => /^(cypress|ava|tap|tape|jasmine|uvu|karma)$/.test(name));
  const hasSql = [draft.services ?? []]
    .flat()
    .some((service) => service === 'postgres' || service === 'mysql');
  return [
    draft.dir && `The app seems to live in ${draft.dir}.`,
    hasSql && !draft.migrate && 'No migrations were found, so the app starts on an empty database.',
    others.length > 0 &&
      `Tests on ${unique(others).join(', ')} are left out. Add a junit suite if they can write JUnit XML.`,
  ].filter((note) => typeof note === 'string');
}

function withoutEmpty(draft: Detected['draft']): Detected['draft'] {
  const hasValue = (value: unknown) =>
    typeof value === 'object' && value ? Object.keys(value).length > 0 : Boolean(value);
  return Object.fromEntries(Object.entries(draft).filter(([, value]) => hasValue(value)));
}
