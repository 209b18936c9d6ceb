import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';

/** Loops until its parent has gone, so it cannot outlive a killed soak. */
const BUSY_LOOP = `const parent = process.ppid;
require('node:fs').writeSync(1, 'started');
while (process.ppid === parent) for (let i = 0; i < 1e8; i++);`;

/** Does `work` while one process for each core computes without a pause. */
export async function underLoad<T>(work: () => Promise<T>): Promise<T> {
  const busyProcesses = Array.from({ length: availableParallelism() }, () =>
    spawn(process.execPath, ['-e', BUSY_LOOP], { stdio: ['ignore', 'pipe', 'inherit'], detached: true }),
  );
  try {
    await Promise.all(busyProcesses.map(({ stdout }) => once(stdout, 'data')));
    const result = await work();
    if (busyProcesses.some(({ exitCode, signalCode }) => exitCode !== null || signalCode))
      throw new Error('A load process has ended early.');
    return result;
  } finally {
    for (const busyProcess of busyProcesses) busyProcess.kill('SIGKILL');
  }
}
