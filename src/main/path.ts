import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/**
 * Reads PATH from the user's login shell. An app started by Finder or a launcher lacks it, and would not find node, git
 * or docker.
 */
export async function recoverPath(): Promise<void> {
  const { SHELL, TERM } = process.env;
  if (process.platform === 'win32' || !SHELL || TERM) return;
  const shellEnv = promisify(execFile)(SHELL, ['-ilc', '/usr/bin/env'], { timeout: 5000 });
  shellEnv.child.stdin?.end();
  const { stdout } = await shellEnv.catch(() => ({ stdout: '' }));
  process.env.PATH = /^PATH=(.+)$/m.exec(stdout)?.[1] ?? process.env.PATH;
}
