import { posix } from 'node:path';
import { envFilesIn } from './evidence/env-files.ts';
import { evidenceOf } from './evidence/evidence.ts';
import { assignmentsOf, spelledOut } from './evidence/steps.ts';
import {
  at,
  captures,
  codeIn,
  fileText,
  OUTPUT,
  portsIn,
  textMatching,
  textOfAll,
  withoutComments,
} from './files.ts';
import { dependenciesOf, packageAt, type Package, type Project } from './packages.ts';
import { isCheck, isCompile, scriptSteps, splitBuild } from './scripts.ts';
import { frameworkOf, onLabPort, servesPagesOnly, withoutWatcher } from './servers.ts';
import { flagValue, shellQuoted, shellStep, valueOf, type ShellStep } from './shell.ts';

export interface Start {
  /** Ends in the server, whose folder is the host's `dir`. */
  steps: ShellStep[];
  server: ShellStep;
  build: ShellStep[];
  /** Where the server listens if it cannot be told. */
  port?: number;
  /** Where servers beside it listen. */
  ports: number[];
  /** What the user should know, if this start is taken. */
  notes: string[];
}

const SCRIPTS = [
  ...['start', 'start:prod', 'serve', 'preview', 'dev', 'start:dev', 'server'],
  ...['server', 'backend', 'api'].flatMap((part) => [
    `${part}:dev`,
    `dev:${part}`,
    `start:${part}`,
    `${part}:start`,
  ]),
];
const ENTRIES = ['server', 'app', 'index', 'main'].flatMap((name) =>
  ['', 'src/'].flatMap((folder) => ['js', 'mjs', 'cjs', 'ts'].map((ext) => `${folder}${name}.${ext}`)),
);
const LISTENS = /\.listen\(|\bserve\(|createServer\(/;
const READS_PORT =
  /env(\.|\[['"`]|: ['"])PORT\b|\bPORT\b[^;]{0,200}\}\s*=\s*process\.env|get\w*(<\w+>)?\(['"]PORT['"]/;
const LITERAL_PORT =
  /(?:\.listen\(\s*|\bport['"]?\s*[:=,]\s*|\bPORT\b[^\n]{0,20}?(?:\|\||\?\?)\s*['"]?)(\d{2,5})\b/gi;
const OTHER_SERVICE = /DB|DATABASE|PG|POSTGRES|SQL|MONGO|REDIS|MAIL|SMTP|PROXY|DEBUG|METRICS/;
const PROXIES = /\bproxy['"]?\s*:/;
const PAGES_PORTS: Record<string, number> = {
  vite: 5173,
  'vite preview': 4173,
  'react-scripts start': 3000,
  'ng serve': 4200,
};
const DATA_FILE = /(^|\/)(db|data|database|store)\.json5?$|\.(db|sqlite3?)$/;

/** The ways in which one package may start: by its scripts, its Procfile, Makefile or Dockerfile, or its entry file. */
export function nodeStarts(project: Project, pkg: Package): Start[] {
  const byScript = SCRIPTS.map((name) =>
    startOf(
      project,
      scriptSteps(project, pkg, name),
      name === 'start' ? [] : [`start comes from the "${name}" script.`],
    ),
  );
  const byEvidence = evidenceOf(project.tree)
    .starts.filter(({ dir }) => dir === pkg.dir)
    .map(({ script, dir, origin }) => ({ origin, steps: spelledOut(project, script, dir) }))
    // An image has other folders than the tree, so only a file that the tree has or builds is of use.
    .filter(({ origin, steps }) => {
      if (origin.endsWith('Procfile')) return true;
      const [program = '', ...args] = steps.at(-1)?.words.map((word) => valueOf(word)) ?? [];
      const isOwn = (path: string) =>
        !path.startsWith('/') && (OUTPUT.test(path) || project.tree.has(at(pkg.dir, path)));
      return /^(node|tsx|ts-node)$/.test(program) && args.some(isOwn);
    })
    .map(({ origin, steps }) => startOf(project, steps, [`start comes from ${origin}.`]));
  return [...byScript, ...byEvidence, entryStart(project, pkg)].filter((start) => start !== undefined);
}

/** For an app with no script: the first of bin, main and the usual names that listens. */
export function entryStart(
  project: Project,
  pkg: Pick<Package, 'dir'> & Partial<Package>,
): Start | undefined {
  const { tree } = project;
  const willBeBuilt = (path: string) =>
    !tree.has(at(pkg.dir, path)) &&
    pkg.scripts?.build &&
    LISTENS.test(textOfAll(tree, pkg.dir, codeIn(tree, pkg.dir)));
  const listens = (path: string) => LISTENS.test(fileText(tree, at(pkg.dir, path)));
  const stated = [...(pkg.bin ?? []), ...(pkg.main ? [pkg.main] : [])].map((path) => at(path));
  const entry = stated.find(listens) ?? stated.find(willBeBuilt) ?? [...ENTRIES, 'bin/www'].find(listens);
  if (!entry) return undefined;
  const own = packageAt(project, pkg.dir);
  const loader =
    own && entry.endsWith('.ts') && ['tsx', 'ts-node'].find((name) => dependenciesOf(own).includes(name));
  const note = `start runs ${at(pkg.dir, entry)}, which is not one of the app's scripts.`;
  return startOf(project, [shellStep(pkg.dir, [loader || 'node', shellQuoted(entry)])], [note]);
}

function startOf(project: Project, written: ShellStep[], notes: string[]): Start | undefined {
  const steps = written.filter((step) => !isCheck(step)).map((step) => withoutWatcher(project, step));
  const running = steps.filter(
    (step, index) => (step.background || index === steps.length - 1) && !isCompile(step),
  );
  // Pages that pass no request on to their API are of no use to HTTP checks, so the API is the app's address then.
  const isApart = (step: ShellStep) => servesPagesOnly(step) && !PROXIES.test(pagesConfig(project, step.dir));
  const main =
    running.find((step) => frameworkOf(step) && !isApart(step)) ??
    running.findLast((step) => !isApart(step)) ??
    running.at(-1);
  if (!main || /^(electron|expo|docker|docker-compose|turbo|nx|lerna)$/.test(main.words[0] ?? ''))
    return undefined;
  const isStatic = /output:\s*['"]export/.test(
    withoutComments(textMatching(project.tree, main.dir, /^next\.config/)),
  );
  if (isStatic && frameworkOf(main)?.name === 'next start') return undefined;

  const { build, rest } = splitBuild(steps.filter((step) => step !== main));
  const beside = rest.filter((step) => step.background);
  const alone = { ...main, background: false, tail: [] };
  // Pages look for their API on its usual port.
  const usual = beside.some(isApart) ? usualPort(project, main) : undefined;
  const { server, port } = usual ? { server: withoutLabPort(alone), port: usual } : listening(project, alone);
  const data = frameworkOf(main)
    ? undefined
    : server.words.find((word) => isDataFile(project, main.dir, word));
  const copy = data && `"$DATA_DIR"/${shellQuoted(posix.basename(valueOf(data)))}`;
  if (copy) {
    notes.push(`start gives the app a copy of ${valueOf(data)}, so that each start has fresh data.`);
    server.words = server.words.map((word) => (word === data ? copy : word));
  }
  return {
    steps: [
      // A server beside the app must stay on the port that the app looks for it on.
      ...rest.map((step) => (step.background ? withoutLabPort(step) : step)),
      ...(copy ? [shellStep(main.dir, ['cp', data, copy])] : []),
      server,
    ],
    server,
    build,
    port,
    ports: beside.flatMap((step) => usualPort(project, step) ?? []),
    notes,
  };
}

const withoutLabPort = (step: ShellStep): ShellStep => ({ ...step, env: ['env', '-u', 'PORT', ...step.env] });

const pagesConfig = ({ tree }: Project, dir: string): string =>
  withoutComments(
    textMatching(tree, dir, /^((vite|webpack|vue|proxy)[\w.]*\.conf(ig)?\.\w+|package\.json)$/),
  );

/** Where a server listens when nothing tells it otherwise. */
function usualPort(project: Project, step: ShellStep): number | undefined {
  const told = Number(flagValue(step.words, /^(-p|--port)$/) ?? assignmentsOf(step).PORT);
  if (told) return told;
  if (servesPagesOnly(step)) {
    const name = frameworkOf(step)?.name ?? '';
    return portsIn(pagesConfig(project, step.dir), /\bport['"]?\s*:\s*(\d+)/g)[0] ?? PAGES_PORTS[name];
  }
  const settings = envFilesIn(project.tree, [step.dir]).flatMap(({ values }) => Object.entries(values));
  const [, own] = settings.find(([name]) => /(^|_)(API|BACKEND|SERVER)_PORT$/.test(name)) ?? [];
  return Number(own) || literalPort(serverCode(project, step.dir));
}

const isDataFile = ({ tree }: Project, dir: string, word: string): boolean =>
  DATA_FILE.test(valueOf(word)) && tree.has(at(dir, valueOf(word)));

const serverCode = ({ tree }: Project, dir: string): string =>
  withoutComments(textOfAll(tree, dir, codeIn(tree, dir)));

function literalPort(code: string): number | undefined {
  const direct = portsIn(code, /\.listen\(\s*(\d{2,5})\b/g);
  return [...direct, ...portsIn(code, LITERAL_PORT)].find(
    (port) => ![5432, 3306, 6379, 27017, 587, 465].includes(port),
  );
}

/** The server told to listen on $PORT, or else the port that its code names. */
function listening(project: Project, written: ShellStep): { server: ShellStep; port?: number } {
  const step = { ...written, env: written.env.filter((word) => !word.startsWith('PORT=')) };
  const told = onLabPort(step);
  if (told) return { server: told };
  const code = serverCode(project, step.dir);
  const readsHost = /env(\.|\[['"])HOST\b.{0,12}['"](localhost|0\.0\.0\.0)/.test(code);
  const env = readsHost ? [...step.env, 'HOST=127.0.0.1'] : step.env;
  if (READS_PORT.test(code)) return { server: { ...step, env } };
  const other = captures(code, /env(?:\.|\[['"])(\w+_PORT)\b/g).find((name) => !OTHER_SERVICE.test(name));
  if (other) return { server: { ...step, env: [...env, `${other}="$PORT"`] } };
  return { server: { ...step, env }, port: literalPort(code) };
}
