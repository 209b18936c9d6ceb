import { z } from 'zod';
import { fileText, joinPath } from './files.ts';
import { dependenciesOf, packageAt, type Project } from './packages.ts';
import { expandCommandLine } from './scripts.ts';
import { flagValue, shellQuoted, unquotedWord, withoutFlags, type ShellStep } from './shell.ts';

interface Framework {
  name: string;
  /** The flags that make the server listen on the lab's port, on loopback. */
  flags: string;
  /** Whether the server serves the build script's output. */
  built?: boolean;
}

const HOST_AND_PORT = '--host 127.0.0.1 --port "$PORT"';
const NEXT = '--hostname 127.0.0.1 --port "$PORT"';
/** Longer names first. */
const FRAMEWORKS: Framework[] = [
  { name: 'next start', flags: NEXT, built: true },
  { name: 'next', flags: NEXT },
  { name: 'vite preview', flags: `${HOST_AND_PORT} --strictPort`, built: true },
  { name: 'vite', flags: `${HOST_AND_PORT} --strictPort` },
  { name: 'astro preview', flags: HOST_AND_PORT, built: true },
  { name: 'gatsby serve', flags: HOST_AND_PORT, built: true },
  ...[
    'astro dev',
    'nuxt dev',
    'nuxi dev',
    'ng serve',
    'vue-cli-service serve',
    'react-router dev',
    'remix vite:dev',
  ]
    .concat('webpack serve', 'webpack-dev-server', 'parcel', 'gatsby develop', 'uvicorn', 'flask', 'fastapi')
    .map((name) => ({ name, flags: HOST_AND_PORT })),
  ...['nuxt start', 'nuxt preview', 'nuxi preview'].map((name) => ({ name, flags: '', built: true })),
  { name: 'react-scripts start', flags: '' },
  { name: 'serve', flags: '--listen "tcp://127.0.0.1:$PORT"' },
  { name: 'http-server', flags: '-a 127.0.0.1 -p "$PORT"' },
  { name: 'gunicorn', flags: '--bind "127.0.0.1:$PORT"' },
];
const ADDRESS_FLAG = /^(-[pHhlab]|--(port|host|hostname|listen|bind))$/;
const NODE_WATCH = /^--(watch|watch-preserve-output|inspect|inspect-brk|clear-screen)$/;
const WATCHER_VALUED =
  /^(-[weidx]|--(watch|watch-path|ext|ignore|ignore-watch|include|exclude|delay|signal|config|exec))$/;
const WATCHER_BARE =
  /^(-[qLVIC]|--(quiet|legacy-watch|verbose|no-stdin|respawn|rs|cls|clear|poll|debug|exit-child|no-notify|no-deps|inspect|inspect-brk|clear-screen)|--)$/;

/** The words from the program on, past a wrapper that loads a .env file or runs a Python module. */
function programWords({ words }: ShellStep): string[] {
  if (words[1] === '-m') return words.slice(2);
  if (!/^(dotenv|dotenvx|env-cmd)$/.test(words[0] ?? '')) return words;
  return words.includes('--')
    ? words.slice(words.indexOf('--') + 1)
    : withoutFlags(words.slice(1), undefined, /^-[ef]$/);
}

export function findFramework(step: ShellStep): Framework | undefined {
  const line = `${programWords(step).join(' ')} `;
  return FRAMEWORKS.find(({ name }) => line.startsWith(`${name} `));
}

/** Whether a step serves only the front end, and no API. */
export const isFrontEndServer = (step: ShellStep): boolean =>
  /^(vite|webpack|react-scripts|ng|vue-cli-service|parcel|serve|http-server)\b/.test(
    findFramework(step)?.name ?? '',
  );

/** The step with flags for the lab's port, if it is known to take them. */
export function onLabPort(step: ShellStep): ShellStep | undefined {
  const framework = findFramework(step);
  if (framework?.flags === '') return { ...step, env: [...step.env, 'HOST=127.0.0.1', 'BROWSER=none'] };
  if (framework) {
    const own = programWords(step);
    const wrapper = step.words.slice(0, -own.length);
    const dashes = /^dotenv$/.test(wrapper[0] ?? '') && !wrapper.includes('--') ? ['--'] : [];
    const kept = withoutFlags(own, /^(-o|--(open|reload|strictPort))$/, ADDRESS_FLAG);
    return { ...step, words: [...wrapper, ...dashes, ...kept, framework.flags] };
  }
  const line = step.words.join('\0');
  const withPort = line.replace(/(\0(?:--port|-p)[\0=])\d+(?=\0|$)/, '$1"$$PORT"');
  return withPort === line ? undefined : { ...step, words: withPort.split('\0') };
}

/** Removes any watcher that would restart the step when a file changes. */
export function withoutWatcher(project: Project, step: ShellStep): ShellStep {
  const [program = '', ...args] = step.words;
  const withWords = (...words: string[]) => ({ ...step, words });
  const plainArgs = () => withoutFlags(args, WATCHER_BARE, WATCHER_VALUED);
  if (program === 'tsx' && args[0] === 'watch') return withWords('tsx', ...plainArgs().slice(1));
  if (/^(ts-node-dev|tsnd)$/.test(program)) return withWords('ts-node', ...plainArgs());
  if (/^(node|tsx|bun|nest)$/.test(program))
    return withWords(program, ...withoutFlags(args, NODE_WATCH, /^--watch-path$/));
  if (/^(pm2|pm2-runtime|forever)$/.test(program)) return withoutProcessManager(project, step);
  if (!/^(nodemon|node-dev|supervisor)$/.test(program)) return step;

  const exec =
    flagValue(args, /^(-x|--exec)$/) ?? nodemonExec(project, step.dir, flagValue(args, /^--config$/));
  const inner = exec ? expandCommandLine(project, [exec, ...plainArgs()].join(' '), step.dir) : undefined;
  if (inner?.length === 1 && inner[0]) {
    return { ...withWords(...inner[0].words), env: [...step.env, ...inner[0].env] };
  }
  if (exec) return withWords('sh', '-c', shellQuoted([exec, ...plainArgs()].join(' ')));
  const pkg = packageAt(project, step.dir);
  const words = plainArgs().length > 0 ? plainArgs() : [shellQuoted(pkg?.main ?? 'index.js')];
  const loader = pkg && dependenciesOf(pkg).includes('tsx') ? 'tsx' : 'ts-node';
  return withWords(words.some((word) => unquotedWord(word).endsWith('.ts')) ? loader : 'node', ...words);
}

/** Extracts what pm2 or forever would run: a file, the `script` of a pm2 config, or a quoted command. */
function withoutProcessManager(project: Project, step: ShellStep): ShellStep {
  const args = step.words.slice(1).map((word) => unquotedWord(word));
  const config = args.find((word) => /(\.config\.\w+|\.json|\.ya?ml)$/.test(word));
  const entry = config
    ? /\bscript['"]?\s*:\s*['"]?([^'"\s,]+\.[cm]?js|[^'"\s,]*bin\/www)/.exec(
        fileText(project.tree, joinPath(step.dir, config)),
      )?.[1]
    : args.find((word) => /^\S+\.[cm]?js$|bin\/www$/.test(word));
  if (entry) return { ...step, words: ['node', shellQuoted(entry)] };
  const inner = expandCommandLine(project, args.find((word) => word.includes(' ')) ?? '', step.dir)?.at(-1);
  return inner ? { ...inner, background: true } : step;
}

function nodemonExec({ tree }: Project, dir: string, config = 'nodemon.json'): string | undefined {
  try {
    return z.object({ exec: z.string() }).parse(JSON.parse(fileText(tree, joinPath(dir, config)))).exec;
  } catch {
    return undefined;
  }
}
