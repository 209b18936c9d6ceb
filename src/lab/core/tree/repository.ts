import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { LIMITS } from './limits.ts';

/**
 * The paths that git tracks in a folder, and those that it ignores by any rule, including the parent folders' and the
 * user's. Both are empty unless the folder is a repository or a tracked part of one.
 */
export async function repositoryView(dir: string): Promise<Record<'tracked' | 'ignored', Set<string>>> {
  const tracked = await listFiles(dir);
  const ignored = tracked.length
    ? await listFiles(dir, '--others', '--ignored', '--exclude-standard', '--directory')
    : [];
  return { tracked: new Set(tracked), ignored: new Set(ignored.map((path) => path.replace(/\/$/, ''))) };
}

async function listFiles(cwd: string, ...flags: string[]): Promise<string[]> {
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', ...flags];
  return promisify(execFile)('git', args, { cwd, maxBuffer: LIMITS.reportBytes }).then(
    ({ stdout }) => stdout.split('\0').filter(Boolean),
    () => [],
  );
}
