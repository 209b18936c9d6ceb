import { z } from 'zod';
import { at, fileText } from './files.ts';
import { dependenciesOf, packageAt, type Project } from './packages.ts';
import { expand } from './scripts.ts';
import { flagValue, shellQuoted, valueOf, withoutFlags, type ShellStep } from './shell.ts';

interface Framework {
  name: string;
  /** Flags that put it on the lab's port, on loopback. */
  flags: string;
  /** Whether it serves what the build script made. */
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

export function frameworkOf(step: ShellStep): Framework | undefined {
  const line = `${programWords(step).join(' ')} `;
  return FRAMEWORKS.find(({ name }) => line.startsWith(`${name} `));
}

/** Whether it serves only the browser's code, and has no API of its own. */
export const servesPagesOnly = (step: ShellStep): boolean =>
  /^(vite|webpack|react-scripts|ng|vue-cli-service|parcel|serve|http-server)\b/.test(
    frameworkOf(step)?.name ?? '',
  );

/** The step with flags for the lab's port, if it is known to take them. */
export function onLabPort(step: ShellStep): ShellStep | undefined {
  const framework = frameworkOf(step);
  if (framework?.flags === '') return { ...step, env: [...step.env, 'HOST=127.0.0.1', 'BROWSER=none'] };
  if (framework) {
    const own = programWords(step);
    const wrapper = step.words.slice(0, -own.length);
    const dashes = /^dotenv$/.test(wrapper[0] ?? '') && !wrapper.includes('--') ? ['--'] : [];
    const kept = withoutFlags(own, /^(-o|--(open|reload|strictPort))$/, ADDRESS_FLAG);
    return { ...step, words: [...wrapper, ...dashes, ...kept, framework.flags] };
  }
  const line = step.words.join('\0');
  const told = line.replace(/(\0(?:--port|-p)[\0=])\d+(?=\0|$)/, '$1"$$PORT"');
  return told === line ? undefined : { ...step, words: told.split('\0') };
}

/** The step run once, with nothing that restarts it when a file changes. */
export function withoutWatcher(project: Project, step: ShellStep): ShellStep {
  const [program = '', ...args] = step.words;
  const as = (...words: string[]) => ({ ...step, words });
  const plain = () => withoutFlags(args, WATCHER_BARE, WATCHER_VALUED);
  if (program === 'tsx' && args[0] === 'watch') return as('tsx', ...plain().slice(1));
  if (/^(ts-node-dev|tsnd)$/.test(program)) return as('ts-node', ...plain());
  if (/^(node|tsx|bun|nest)$/.test(program))
    return as(program, ...withoutFlags(args, NODE_WATCH, /^--watch-path$/));
  if (/^(pm2|pm2-runtime|forever)$/.test(program)) return withoutProcessManager(project, step);
  if (!/^(nodemon|node-dev|supervisor)$/.test(program)) return step;

  const exec =
    flagValue(args, /^(-x|--exec)$/) ?? nodemonExec(project, step.dir, flagValue(args, /^--config$/));
  const inner = exec ? expand(project, [exec, ...plain()].join(' '), step.dir) : undefined;
  if (inner?.length === 1 && inner[0]) {
    return { ...as(...inner[0].words), env: [...step.env, ...inner[0].env] };
  }
  if (exec) return as('sh', '-c', shellQuoted([exec, ...plain()].join(' ')));
  const pkg = packageAt(project, step.dir);
  const words = plain().length > 0 ? plain() : [shellQuoted(pkg?.main ?? 'index.js')];
  const loader = pkg && dependenciesOf(pkg).includes('tsx') ? 'tsx' : 'ts-node';
  return as(words.some((word) => valueOf(word).endsWith('.ts')) ? loader : 'node', ...words);
}

/** What pm2 or forever is told to run: a file, the `script` of a pm2 config, or a command in quotes. */
function withoutProcessManager(project: Project, step: ShellStep): ShellStep {
  const args = step.words.slice(1).map((word) => valueOf(word));
  const config = args.find((word) => /(\.config\.\w+|\.json|\.ya?ml)$/.test(word));
  const entry = config
    ? /\bscript['"]?\s*:\s*['"]?([^'"\s,]+\.[cm]?js|[^'"\s,]*bin\/www)/.exec(
        fileText(project.tree, at(step.dir, config)),
      )?.[1]
    : args.find((word) => /^\S+\.[cm]?js$|bin\/www$/.test(word));
  if (entry) return { ...step, words: ['node', shellQuoted(entry)] };
  const inner = expand(project, args.find((word) => word.includes(' ')) ?? '', step.dir)?.at(-1);
  return inner ? { ...inner, background: true } : step;
}

function nodemonExec({ tree }: Project, dir: string, config = 'nodemon.json'): string | undefined {
  try {
    return z.object({ exec: z.string() }).parse(JSON.parse(fileText(tree, at(dir, config)))).exec;
  } catch {
    return undefined;
  }
}
