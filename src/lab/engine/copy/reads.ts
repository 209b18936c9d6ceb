// Which files a command reads, by their access times. Under `relatime` too, a new file's first read moves its time.
import { MachineError } from '../../core/index.ts';
import { lastLines } from '../sandbox/output.ts';
import { runCommand } from '../sandbox/run.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { limitMs, type CopyBench } from './bench.ts';

/** `sample` is read on purpose, to see whether this file system records reads. The pauses outlast a tick of its clock. */
const START_WATCH_COMMAND =
  'mkdir -p reads && echo >reads/sample && : >reads/since && sleep 0.05 && cat reads/sample';
const LIST_READS_COMMAND = `find reads/sample app \\( -name node_modules -o -name .venv \\) -prune -o -type f -anewer reads/since -print0 >reads/list`;
const MAX_LIST_BYTES = 2 ** 27;

/**
 * Returns the app's files that `work` read. They must have been put in the sandbox just before. Returns undefined if
 * the file system keeps no access times, in which case `work` may have read any of them.
 */
export async function filesReadBy(
  bench: CopyBench,
  sandbox: Sandbox,
  work: () => Promise<void>,
): Promise<Set<string> | undefined> {
  await runLabCommand(bench, sandbox, START_WATCH_COMMAND);
  await work();
  await runLabCommand(bench, sandbox, LIST_READS_COMMAND);
  const paths = String(await sandbox.get('reads/list', MAX_LIST_BYTES)).split('\0');
  await runLabCommand(bench, sandbox, 'rm -r reads');
  if (!paths.includes('reads/sample')) return undefined;
  return new Set(paths.flatMap((path) => (path.startsWith('app/') ? path.slice('app/'.length) : [])));
}

/** Runs a command of the lab's own on a sandbox's files. */
export async function runLabCommand(bench: CopyBench, sandbox: Sandbox, command: string): Promise<void> {
  const { code, output } = await runCommand(sandbox, command, {
    limitMs: limitMs(bench, 'build'),
    signal: bench.job.signal,
  });
  if (code !== 0)
    throw new MachineError(`The files of an install or a build could not be handled.${lastLines(output)}`);
}
