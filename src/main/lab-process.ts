import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FromLab, ToLab } from '../contract/bridge.ts';

/** How long the lab gets to clean up before it is killed. Anything left is removed at its next start. */
const SHUTDOWN_TIMEOUT_MS = 30_000;
const STDERR_TAIL_CHARS = 4000;

export interface LabProcess {
  /** Does nothing if the lab is already running. */
  start(onMessage: (message: string) => void, onStopped: (reason: string) => void): void;
  send(message: string | ToLab): void;
  /** Whether the lab is running a job. */
  isBusy(): boolean;
  /** Has the lab cancel its jobs, and waits until it is gone. */
  stop(): Promise<void>;
}

/** `npm start` sets BUGWALK_NODE to its own Node, because the lab's native modules were built for that one. */
function spawnNode(script: string): ChildProcess {
  const isTooOld = parseInt(process.versions.node) < 20;
  const node = process.env.BUGWALK_NODE || (isTooOld ? 'node' : undefined);
  return spawn(node ?? process.execPath, [script], {
    env: node ? process.env : { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    windowsHide: true,
  });
}

/** Resolves once the child has exited, with how it ended and the end of its standard error. */
async function waitForExit(child: ChildProcess): Promise<string> {
  let stderrTail = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderrTail = (stderrTail + text).slice(-STDERR_TAIL_CHARS);
  });
  const ending = await new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(`It could not be started: ${error.message}.`));
    child.once('exit', (code, signal) =>
      resolve(signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`),
    );
  });
  // Output can arrive just after the exit, and a process that the lab left may hold the pipe open.
  await sleep(100);
  return `${ending}\n${stderrTail}`.trim();
}

export function labProcess(script: string): LabProcess {
  let running: { child: ChildProcess; ended: Promise<void> } | undefined;
  let jobs = 0;
  return {
    start(onMessage, onStopped) {
      if (running) return;
      const child = spawnNode(script).on('message', (message: string | FromLab) =>
        typeof message === 'string' ? onMessage(message) : (jobs = message.running),
      );
      const ended = waitForExit(child).then((reason) => {
        running = undefined;
        jobs = 0;
        onStopped(reason);
      });
      running = { child, ended };
    },
    // Sending fails only when the lab is gone, which `onStopped` reports.
    send: (message) => void running?.child.send(message, () => {}),
    isBusy: () => jobs > 0,
    async stop() {
      if (!running) return;
      const { child, ended } = running;
      if (child.connected) child.disconnect();
      const limit = setTimeout(() => child.kill('SIGKILL'), SHUTDOWN_TIMEOUT_MS);
      await ended;
      clearTimeout(limit);
    },
  };
}
