import { posix } from 'node:path';
import { at, captures, codeIn, portsIn, textMatching, textOf, textOfAll, withoutComments } from './files.ts';
import { dependenciesOf, packageAt, type Package, type Project } from './packages.ts';
import { expand, isCheck, isCompile, splitBuild, stepsOf } from './scripts.ts';
import { flagValue, quoted, stepOf, valueOf, type Step } from './shell.ts';
import { frameworkOf, onLabPort, withoutWatcher } from './servers.ts';

export interface Start {
  /** Ends in the server, whose folder is the host's `dir`. */
  steps: Step[];
  server: Step;
  build: Step[];
  /** Where the server listens if it cannot be told. */
  port?: number;
  /** Where servers beside it listen. */
  ports: number[];
}

const SCRIPTS = ['start', 'start:prod', 'serve', 'preview', 'dev', 'start:dev', 'server', 'dev:server'];
const ENTRIES = ['server', 'app', 'index', 'main'].flatMap((name) =>
  ['', 'src/'].flatMap((folder) => ['js', 'mjs', 'cjs', 'ts'].map((ext) => `${folder}${name}.${ext}`)),
);
const LISTENS = /\.listen\(|\bserve\(|createServer\(/;
const READS_PORT =
  /env(\.|\[['"`])PORT\b|\bPORT\b[^;]{0,200}\}\s*=\s*process\.env|get\w*(<\w+>)?\(['"]PORT['"]/;
const LITERAL_PORT =
  /(?:\.listen\(\s*|\bport['"]?\s*[:=,]\s*|\bPORT\b[^\n]{0,20}?(?:\|\||\?\?)\s*['"]?)(\d{2,5})\b/gi;
const OTHER_SERVICE = /DB|DATABASE|PG|POSTGRES|SQL|MONGO|REDIS|MAIL|SMTP|PROXY|DEBUG|METRICS/;
const DATA_FILE = /(^|\/)(db|data|database|store)\.json5?$|\.(db|sqlite3?)$/;

/** How one package starts, by its scripts or else by its entry file. */
export function nodeStart(project: Project, pkg: Package): Start | undefined {
  for (const name of SCRIPTS) {
    const start = startOf(project, stepsOf(project, pkg, name));
    if (start && name !== 'start') project.notes.push(`start comes from the "${name}" script.`);
    if (start) return start;
  }
  return (
    startOf(project, expand(project, procfileOf(project, pkg.dir), pkg.dir) ?? []) ?? entryStart(project, pkg)
  );
}

export const procfileOf = ({ tree }: Project, dir: string): string =>
  /^web:(.*)/m.exec(textOf(tree, at(dir, 'Procfile')))?.[1] ?? '';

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
  const listens = (path: string) => LISTENS.test(textOf(tree, at(pkg.dir, path)));
  const stated = [...(pkg.bin ?? []), ...(pkg.main ? [pkg.main] : [])].map((path) => at(path));
  const entry = stated.find(listens) ?? stated.find(willBeBuilt) ?? [...ENTRIES, 'bin/www'].find(listens);
  if (!entry) return undefined;
  const own = packageAt(project, pkg.dir);
  const loader =
    own && entry.endsWith('.ts') && ['tsx', 'ts-node'].find((name) => dependenciesOf(own).includes(name));
  project.notes.push(`There is no start script, so start runs ${at(pkg.dir, entry)}.`);
  return startOf(project, [stepOf(pkg.dir, [loader || 'node', quoted(entry)])]);
}

function startOf(project: Project, written: Step[]): Start | undefined {
  const steps = written.filter((step) => !isCheck(step)).map((step) => withoutWatcher(project, step));
  const running = steps.filter(
    (step, index) => (step.background || index === steps.length - 1) && !isCompile(step),
  );
  const main = running.find(frameworkOf) ?? running.at(-1);
  if (!main || /^(electron|expo|docker|docker-compose|turbo|nx|lerna)$/.test(main.words[0] ?? ''))
    return undefined;
  const isStatic = /output:\s*['"]export/.test(
    withoutComments(textMatching(project.tree, main.dir, /^next\.config/)),
  );
  if (isStatic && frameworkOf(main)?.name === 'next start') return undefined;

  const { build, rest } = splitBuild(steps.filter((step) => step !== main));
  const beside = rest.filter((step) => step.background);
  const { server, port } = listening(project, { ...main, background: false, tail: [] });
  const data = frameworkOf(main)
    ? undefined
    : server.words.find((word) => isDataFile(project, main.dir, word));
  const copy = data && `"$DATA_DIR"/${quoted(posix.basename(valueOf(data)))}`;
  if (copy) {
    project.notes.push(`start gives the app a copy of ${valueOf(data)}, so that each start has fresh data.`);
    server.words = server.words.map((word) => (word === data ? copy : word));
  }
  return {
    steps: [
      // A server beside the app must stay on the port that the app looks for it on.
      ...rest.map((step) => (step.background ? { ...step, env: ['env', '-u', 'PORT', ...step.env] } : step)),
      ...(copy ? [stepOf(main.dir, ['cp', data, copy])] : []),
      server,
    ],
    server,
    build,
    port,
    ports: beside.flatMap(
      (step) =>
        Number(flagValue(step.words, /^(-p|--port)$/)) || literalPort(serverCode(project, step.dir)) || [],
    ),
  };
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
function listening(project: Project, written: Step): { server: Step; port?: number } {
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
