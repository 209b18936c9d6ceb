import { posix } from 'node:path';
import type { Phase } from '../../../contract/events.ts';
import { lastLines } from '../sandbox/output.ts';
import { runCommand, TIMED_OUT } from '../sandbox/run.ts';
import type { Sandbox, SpawnOptions } from '../sandbox/sandbox.ts';
import {
  checkExceededLimits,
  CopyFailure,
  inPhase,
  limitMs,
  timeoutFailure,
  type CopyBench,
} from './bench.ts';
import { mergeVariables } from './variables.ts';

const PROGRAM_FOLDERS = ['node_modules/.bin', '.venv/bin'];

/** The variables of every command of a host, unless its `env` overrides them. */
const DEFAULT_VARIABLES = {
  TZ: 'UTC',
  LANG: 'C.UTF-8',
  CI: 'true',
  NO_COLOR: '1',
  HOST: '127.0.0.1',
  // So that an app which listens on `localhost` is found at 127.0.0.1.
  NODE_OPTIONS: '--dns-result-order=ipv4first',
  PYTHONDONTWRITEBYTECODE: '1',
  PYTHONUNBUFFERED: '1',
  DO_NOT_TRACK: '1',
  HUSKY: '0',
  PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD: '1',
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  pnpm_config_verify_deps_before_run: 'false',
};

/**
 * Returns the folder, variables and PATH for a host's command. `given` holds the lab's variables. The host's `env` may
 * quote those, and also the ones in `quotable`, which are not set.
 */
export function commandOptions(
  { host }: CopyBench,
  given: Record<string, string>,
  dir = host.file.dir ?? '',
  quotable?: Record<string, string>,
): SpawnOptions {
  const env: Record<string, string> = { ...DEFAULT_VARIABLES, ...mergeVariables(host.file, given, quotable) };
  if (given.NODE_OPTIONS)
    env.NODE_OPTIONS = `${host.file.env?.NODE_OPTIONS ?? DEFAULT_VARIABLES.NODE_OPTIONS} ${given.NODE_OPTIONS}`;
  const cwd = posix.join('app', dir);
  return {
    cwd,
    env,
    path: [...new Set([cwd, 'app'])].flatMap((folder) =>
      PROGRAM_FOLDERS.map((programs) => `${folder}/${programs}`),
    ),
  };
}

const STEPS = {
  install: { phase: 'install', code: 'install_failed', limit: 'install' },
  build: { phase: 'build', code: 'build_failed', limit: 'build' },
  migrate: { phase: 'prepare', code: 'start_failed', limit: 'build' },
  seed: { phase: 'prepare', code: 'start_failed', limit: 'build' },
} as const satisfies Record<string, { phase: Phase; code: string; limit: string }>;

/** Runs one of the host's set-up commands, if the host file has that command. */
export async function runStep(
  bench: CopyBench,
  copy: string,
  sandbox: Sandbox,
  step: keyof typeof STEPS,
  options: SpawnOptions,
): Promise<void> {
  const command = bench.host.file[step];
  if (!command) return;
  const { phase, code, limit } = STEPS[step];
  await inPhase(bench, { copy, phase }, async (log) => {
    const ms = limitMs(bench, limit);
    const finished = await runCommand(sandbox, command, {
      ...options,
      limitMs: ms,
      signal: bench.job.signal,
      watch: log,
    });
    const { memory } = await checkExceededLimits(bench, sandbox);
    const details = { step, output: finished.output };
    if (finished.code === TIMED_OUT) throw timeoutFailure(`The ${step} command`, limit, ms, details);
    if (finished.code !== 0) {
      throw new CopyFailure(
        code,
        `The ${step} command \`${command}\` exited with ${finished.code}.${memory ? ' It ran out of memory (`limits.memory_mb`).' : ''}${lastLines(finished.output)}`,
        details,
      );
    }
  });
}
