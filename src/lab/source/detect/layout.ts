// Which parts of a tree are the app: what starts, what is tested, and the packages that those use.
import { suiteKey } from './adjustments.ts';
import { seenSteps, type SeenStep } from './evidence/steps.ts';
import { dependenciesOf, packageAt, scriptOf, type Package, type Project } from './packages.ts';
import { pythonApp, type PythonApp } from './python/app.ts';
import { isFrontEndServer } from './servers.ts';
import { joinSteps, type ShellStep } from './shell.ts';
import { entryStart, nodeStarts, type Start } from './start.ts';
import { bareSuites, nodeSuites, type FoundSuite } from './suites.ts';

export interface Layout {
  /** The folder that the app starts in. */
  dir: string;
  start?: Start;
  /** The number of candidate start commands. */
  starts: number;
  suites: FoundSuite[];
  /** The steps of the start and the suites. `lifted` are the steps that were moved from those into the build. */
  running: ShellStep[];
  lifted: ShellStep[];
  used: Package[];
  python?: PythonApp;
  seen: SeenStep[];
}

const SERVER_FRAMEWORK = /^(express|fastify|koa|hono|@hapi\/hapi|restify|@nestjs\/core)$/;

export function detectLayout(project: Project): Layout {
  const seen = seenSteps(project);
  const python = pythonApp(project, seen);
  const starts = startCandidates(project, python);
  const start = starts[project.adjustments.start ?? 0];
  const dir =
    start?.server.dir ?? (project.packages.length === 1 ? project.packages[0]?.dir : python?.dir) ?? '.';
  const startDirs = [dir, ...[...(start?.steps ?? []), ...(start?.build ?? [])].map((step) => step.dir)];
  const tested = project.packages.filter(
    (pkg) => pkg.member || startDirs.includes(pkg.dir) || /(^|\/)(e2e|tests?)$/.test(pkg.dir),
  );
  const suites = withUniqueNames([
    ...(tested.length > 0 ? nodeSuites(project, tested) : bareSuites(project)),
    ...(python?.suites ?? []),
  ]).filter(
    ({ steps, dir: from }) =>
      !project.adjustments.withoutSuites?.includes(suiteKey(from, joinSteps(steps, from))),
  );

  const running = [...(start?.steps ?? []), ...suites.flatMap((suite) => [...suite.steps, ...suite.servers])];
  const lifted = [...(start?.build ?? []), ...suites.flatMap((suite) => suite.build)];
  const isPython = python && (python.suites.length > 0 || (start && python.starts.includes(start)));
  const used = project.packages.filter(
    (pkg) => tested.includes(pkg) || [...running, ...lifted].some((step) => step.dir === pkg.dir),
  );
  return {
    dir,
    start,
    starts: starts.length,
    suites,
    running,
    lifted,
    used,
    python: isPython ? python : undefined,
    seen,
  };
}

/** Gives each suite a unique name, which does not change when another suite is left out. */
function withUniqueNames(suites: FoundSuite[]): FoundSuite[] {
  const labels = suites.map(({ name, dir }) => (dir === '.' ? name : `${dir} ${name}`));
  return suites.map((suite, index) => {
    const earlier = labels.slice(0, index).filter((label) => label === labels[index]).length;
    return { ...suite, name: `${labels[index]}${earlier > 0 ? ` ${earlier + 1}` : ''}` };
  });
}

/** Every way to start the app, the likeliest first. */
function startCandidates(project: Project, python: PythonApp | undefined): Start[] {
  const onNode = project.packages.flatMap((pkg) => nodeStarts(project, pkg));
  const onPython = python?.starts ?? [];
  // A Python app's package.json is mostly for its assets, so only a `start` script at the root takes priority.
  const all = scriptOf(packageAt(project, '.'), 'start')
    ? [...onNode, ...onPython]
    : [...onPython, ...onNode];
  const hasServer =
    onPython.length > 0 ||
    project.packages.some((pkg) => Object.keys(pkg.dependencies).some((name) => SERVER_FRAMEWORK.test(name)));
  const rank = ({ server, ports }: Start) => {
    // The lab cannot pass its port to a shell script, or remove watchers and set-up steps from one.
    if (/^(ba)?sh$|\.sh$/.test(server.words[0] ?? '')) return 1;
    if (/^(bun|deno|wrangler)$/.test(server.words[0] ?? '')) return 3;
    return hasServer && isFrontEndServer(server) && ports.length === 0 ? 2 : 0;
  };
  const found = all.length > 0 ? all : [entryStart(project, { dir: '.' }) ?? []].flat();
  const commands = found.map(({ steps, build }) => joinSteps([...build, ...steps], '.'));
  return found
    .filter((_, index) => commands.indexOf(commands[index] ?? '') === index)
    .sort((a, b) => rank(a) - rank(b));
}

export const dependenciesIn = ({ used, python }: Layout): string[] => [
  ...used.flatMap(dependenciesOf),
  ...(python?.dependencies ?? []),
];
