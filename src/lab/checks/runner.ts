import { EventEmitter, on } from 'node:events';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { PREFIX, type RunnerMessage, type RunRequest } from '../../runner/protocol.cts';
import { runnerFile } from '../base/package.ts';
import { limitMs, outOfTime, type Bench } from '../copy/bench.ts';
import { QUIET_FLAGS } from '../machine/browser.ts';
import { TIMED_OUT, within } from '../sandbox/run.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { sortedFiles, treeOf, under, type Tree } from '../tree/tree.ts';

const RUNNER_FILES = [
  'playwright.config',
  'protocol',
  'request',
  'proxy',
  'gate',
  'rounds',
  'checks-reporter',
];

/** Room for Playwright and a browser to start, on top of a check's own time and that of its hooks. */
const MARGIN_MS = 60_000;

export const specFiles = (checks: Tree): string[] =>
  sortedFiles(checks)
    .map(([path]) => path)
    .filter((path) => /\.(spec|test)\.c?[jt]s$/.test(path));

/** Playwright running a case's checks, in a sandbox that holds none of the app. */
export interface Runner {
  /** Its next message, or nothing once it has exited. */
  next(): Promise<RunnerMessage | undefined>;
  /** Lets the round that it asked for begin. */
  proceed(): void;
  output(): Buffer;
  close(): Promise<void>;
}

/** With no app to run beside, it only lists the checks. */
export async function openRunner(
  bench: Bench,
  checks: Tree,
  run?: { beside: Sandbox; appPort: number; rounds: number },
): Promise<Runner> {
  const request: RunRequest = {
    files: specFiles(checks),
    rounds: run?.rounds ?? 1,
    appPort: run?.appPort ?? 0,
    checkTimeoutMs: limitMs(bench, 'check'),
    warm: !bench.cold,
    browserFlags: QUIET_FLAGS,
  };
  const own = treeOf({
    'package.json': '{}\n',
    'runner/run.json': JSON.stringify(request),
    ...Object.fromEntries(RUNNER_FILES.map((name) => [`runner/${name}.cjs`, runnerFile(`${name}.cjs`)])),
  });
  const sandbox = await bench.backend.openTool('checks', run?.beside);
  try {
    await sandbox.put(new Map([...under('checks', checks), ...own]));
  } catch (error) {
    await sandbox.destroy();
    throw error;
  }

  const stdout = new PassThrough();
  const events = new EventEmitter();
  const messages = on(events, 'message') as AsyncIterator<[RunnerMessage | undefined], [undefined]>;
  createInterface(stdout)
    .on('line', (line) => {
      if (line.startsWith(PREFIX)) events.emit('message', JSON.parse(line.slice(PREFIX.length)));
    })
    .on('close', () => events.emit('message', undefined));

  const playwright =
    '"$BUGWALK_NODE" node_modules/@playwright/test/cli.js test -c runner/playwright.config.cjs';
  const running = sandbox.spawn(run ? playwright : `${playwright} --list`, {
    env: { TZ: 'UTC', LANG: 'C.UTF-8', BASE_URL: 'http://127.0.0.1', PLAYWRIGHT_NO_COPY_PROMPT: '1' },
    onStdout: (chunk) => stdout.write(chunk),
  });
  running.exit
    .then(() => running.kill())
    .catch(() => undefined)
    .finally(() => stdout.end());

  return {
    async next() {
      const ms = 3 * request.checkTimeoutMs + MARGIN_MS;
      const next = await within(messages.next(), ms, bench.job.signal);
      if (next === TIMED_OUT) throw outOfTime('A check', 'check', ms);
      return next.value[0];
    },
    proceed: () => running.write('\n'),
    output: () => running.output(),
    close: () => sandbox.destroy(),
  };
}
