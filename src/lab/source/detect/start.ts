import { posix } from 'node:path';
import { envFilesIn } from './evidence/env-files.ts';
import { readSetupEvidence } from './evidence/evidence.ts';
import { expandScript, stepVariables } from './evidence/steps.ts';
import {
  appCodePaths,
  captures,
  fileText,
  joinPath,
  OUTPUT_FOLDER,
  portsIn,
  textMatching,
  textOfAll,
  withoutComments,
} from './files.ts';
import { dependenciesOf, packageAt, type Package, type Project } from './packages.ts';
import { isCompile, isInessential, scriptSteps, splitBuild } from './scripts.ts';
import { findFramework, isFrontEndServer, onLabPort, withoutWatcher } from './servers.ts';
import { flagValue, shellQuoted, shellStep, unquotedWord, type ShellStep } from './shell.ts';

export interface Start {
  /** The last step is the server, whose folder is the host's `dir`. */
  steps: ShellStep[];
  server: ShellStep;
  build: ShellStep[];
  /** The server's fixed port, if it cannot be given one. */
  port?: number;
  /** The ports of the other servers that these steps start. */
  ports: number[];
  /** Notes for the user, if this candidate is chosen. */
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
const FRONT_END_PORTS: Record<string, number> = {
  vite: 5173,
  'vite preview': 4173,
  'react-scripts start': 3000,
  'ng serve': 4200,
};
const DATA_FILE = /(^|\/)(db|data|database|store)\.json5?$|\.(db|sqlite3?)$/;

/** The ways in which one package may start: by its scripts, its Procfile, Makefile or Dockerfile, or its entry file. */
export function nodeStarts(project: Project, pkg: Package): Start[] {
  const byScript = SCRIPTS.map((name) =>
    startFromSteps(
      project,
      scriptSteps(project, pkg, name),
      name === 'start' ? [] : [`start comes from the "${name}" script.`],
    ),
  );
  const byEvidence = readSetupEvidence(project.tree)
    .starts.filter(({ dir }) => dir === pkg.dir)
    .map(({ script, dir, origin }) => ({ origin, steps: expandScript(project, script, dir) }))
    // An image has different folders from the tree, so a command is usable only if the tree has or builds its file.
    .filter(({ origin, steps }) => {
      if (origin.endsWith('Procfile')) return true;
      const [program = '', ...args] = steps.at(-1)?.words.map((word) => unquotedWord(word)) ?? [];
      const isOwn = (path: string) =>
        !path.startsWith('/') && (OUTPUT_FOLDER.test(path) || project.tree.has(joinPath(pkg.dir, path)));
      return /^(node|tsx|ts-node)$/.test(program) && args.some(isOwn);
    })
    .map(({ origin, steps }) => startFromSteps(project, steps, [`start comes from ${origin}.`]));
  return [...byScript, ...byEvidence, entryStart(project, pkg)].filter((start) => start !== undefined);
}

/** For an app with no script: the first of bin, main and the usual names that listens. */
export function entryStart(
  project: Project,
  pkg: Pick<Package, 'dir'> & Partial<Package>,
): Start | undefined {
  const { tree } = project;
  const willBeBuilt = (path: string) =>
    !tree.has(joinPath(pkg.dir, path)) &&
    pkg.scripts?.build &&
    LISTENS.test(textOfAll(tree, pkg.dir, appCodePaths(tree, pkg.dir)));
  const listens = (path: string) => LISTENS.test(fileText(tree, joinPath(pkg.dir, path)));
  const stated = [...(pkg.bin ?? []), ...(pkg.main ? [pkg.main] : [])].map((path) => joinPath(path));
  const entry = stated.find(listens) ?? stated.find(willBeBuilt) ?? [...ENTRIES, 'bin/www'].find(listens);
  if (!entry) return undefined;
  const own = packageAt(project, pkg.dir);
  const loader =
    own && entry.endsWith('.ts') && ['tsx', 'ts-node'].find((name) => dependenciesOf(own).includes(name));
  const note = `start runs ${joinPath(pkg.dir, entry)}, which is not one of the app's scripts.`;
  return startFromSteps(project, [shellStep(pkg.dir, [loader || 'node', shellQuoted(entry)])], [note]);
}

function startFromSteps(project: Project, written: ShellStep[], notes: string[]): Start | undefined {
  const steps = written.filter((step) => !isInessential(step)).map((step) => withoutWatcher(project, step));
  const running = steps.filter(
    (step, index) => (step.background || index === steps.length - 1) && !isCompile(step),
  );
  // A front end that does not proxy its API is of no use to HTTP checks, so the API is then the main server.
  const isSeparateFrontEnd = (step: ShellStep) =>
    isFrontEndServer(step) && !PROXIES.test(frontEndConfig(project, step.dir));
  const main =
    running.find((step) => findFramework(step) && !isSeparateFrontEnd(step)) ??
    running.findLast((step) => !isSeparateFrontEnd(step)) ??
    running.at(-1);
  if (!main || /^(electron|expo|docker|docker-compose|turbo|nx|lerna)$/.test(main.words[0] ?? ''))
    return undefined;
  const isStatic = /output:\s*['"]export/.test(
    withoutComments(textMatching(project.tree, main.dir, /^next\.config/)),
  );
  if (isStatic && findFramework(main)?.name === 'next start') return undefined;

  const { build, rest } = splitBuild(steps.filter((step) => step !== main));
  const backgroundSteps = rest.filter((step) => step.background);
  const foreground = { ...main, background: false, tail: [] };
  // The front end expects its API on the usual port.
  const usual = backgroundSteps.some(isSeparateFrontEnd) ? usualPort(project, main) : undefined;
  const { server, port } = usual
    ? { server: withoutLabPort(foreground), port: usual }
    : withListeningPort(project, foreground);
  const data = findFramework(main)
    ? undefined
    : server.words.find((word) => isDataFile(project, main.dir, word));
  const copy = data && `"$DATA_DIR"/${shellQuoted(posix.basename(unquotedWord(data)))}`;
  if (copy) {
    notes.push(`start gives the app a copy of ${unquotedWord(data)}, so that each start has fresh data.`);
    server.words = server.words.map((word) => (word === data ? copy : word));
  }
  return {
    steps: [
      // A background server must stay on the port on which the app expects it.
      ...rest.map((step) => (step.background ? withoutLabPort(step) : step)),
      ...(copy ? [shellStep(main.dir, ['cp', data, copy])] : []),
      server,
    ],
    server,
    build,
    port,
    ports: backgroundSteps.flatMap((step) => usualPort(project, step) ?? []),
    notes,
  };
}

const withoutLabPort = (step: ShellStep): ShellStep => ({ ...step, env: ['env', '-u', 'PORT', ...step.env] });

const frontEndConfig = ({ tree }: Project, dir: string): string =>
  withoutComments(
    textMatching(tree, dir, /^((vite|webpack|vue|proxy)[\w.]*\.conf(ig)?\.\w+|package\.json)$/),
  );

/** The port on which a server listens by default. */
function usualPort(project: Project, step: ShellStep): number | undefined {
  const configured = Number(flagValue(step.words, /^(-p|--port)$/) ?? stepVariables(step).PORT);
  if (configured) return configured;
  if (isFrontEndServer(step)) {
    const name = findFramework(step)?.name ?? '';
    return portsIn(frontEndConfig(project, step.dir), /\bport['"]?\s*:\s*(\d+)/g)[0] ?? FRONT_END_PORTS[name];
  }
  const settings = envFilesIn(project.tree, [step.dir]).flatMap(({ values }) => Object.entries(values));
  const [, own] = settings.find(([name]) => /(^|_)(API|BACKEND|SERVER)_PORT$/.test(name)) ?? [];
  return Number(own) || literalPort(serverCode(project, step.dir));
}

const isDataFile = ({ tree }: Project, dir: string, word: string): boolean =>
  DATA_FILE.test(unquotedWord(word)) && tree.has(joinPath(dir, unquotedWord(word)));

const serverCode = ({ tree }: Project, dir: string): string =>
  withoutComments(textOfAll(tree, dir, appCodePaths(tree, dir)));

function literalPort(code: string): number | undefined {
  const direct = portsIn(code, /\.listen\(\s*(\d{2,5})\b/g);
  return [...direct, ...portsIn(code, LITERAL_PORT)].find(
    (port) => ![5432, 3306, 6379, 27017, 587, 465].includes(port),
  );
}

/** Makes the server listen on $PORT if possible. Otherwise returns the port that its code names. */
function withListeningPort(project: Project, written: ShellStep): { server: ShellStep; port?: number } {
  const step = { ...written, env: written.env.filter((word) => !word.startsWith('PORT=')) };
  const configured = onLabPort(step);
  if (configured) return { server: configured };
  const code = serverCode(project, step.dir);
  const readsHost = /env(\.|\[['"])HOST\b.{0,12}['"](localhost|0\.0\.0\.0)/.test(code);
  const env = readsHost ? [...step.env, 'HOST=127.0.0.1'] : step.env;
  if (READS_PORT.test(code)) return { server: { ...step, env } };
  const other = captures(code, /env(?:\.|\[['"])(\w+_PORT)\b/g).find((name) => !OTHER_SERVICE.test(name));
  if (other) return { server: { ...step, env: [...env, `${other}="$PORT"`] } };
  return { server: { ...step, env }, port: literalPort(code) };
}
