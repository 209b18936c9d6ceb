// Which files a command reads, by their access times. Under `relatime` too, a new file's first read moves its time.
import { MachineError } from '../../core/index.ts';
import { lastLines } from '../sandbox/output.ts';
import { runCommand } from '../sandbox/run.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { limitMs, type CopyBench } from './bench.ts';

/** `sample` is read on purpose, to see whether this file system records reads. The pauses outlast a tick of its clock. */
const START = 'mkdir -p reads && echo >reads/sample && : >reads/since && sleep 0.05 && cat reads/sample';
const LIST = `find reads/sample app \\( -name node_modules -o -name .venv \\) -prune -o -type f -anewer reads/since -print0 >reads/list`;
const LIST_BYTES = 2 ** 27;

/**
 * The app's files that `work` read, of those put there just before. Nothing, if the file system keeps no access
 * times: then it may have read any.
 */
export async function filesReadBy(
  bench: CopyBench,
  sandbox: Sandbox,
  work: () => Promise<void>,
): Promise<Set<string> | undefined> {
  await shell(bench, sandbox, START);
  await work();
  await shell(bench, sandbox, LIST);
  const paths = String(await sandbox.get('reads/list', LIST_BYTES)).split('\0');
  await shell(bench, sandbox, 'rm -r reads');
  if (!paths.includes('reads/sample')) return undefined;
  return new Set(paths.flatMap((path) => (path.startsWith('app/') ? path.slice('app/'.length) : [])));
}

/** Runs a command of the lab's own on a sandbox's files. */
export async function shell(bench: CopyBench, sandbox: Sandbox, command: string): Promise<void> {
  const { code, output } = await runCommand(sandbox, command, {
    limitMs: limitMs(bench, 'build'),
    signal: bench.job.signal,
  });
  if (code !== 0)
    throw new MachineError(`The files of an install or a build could not be handled.${lastLines(output)}`);
}
