import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** An app that Finder or a launcher starts lacks the PATH of the user's shell, and so their node, git and docker. */
export async function recoverPath(): Promise<void> {
  const { SHELL, TERM } = process.env;
  if (process.platform === 'win32' || !SHELL || TERM) return;
  const asked = promisify(execFile)(SHELL, ['-ilc', '/usr/bin/env'], { timeout: 5000 });
  asked.child.stdin?.end();
  const { stdout } = await asked.catch(() => ({ stdout: '' }));
  process.env.PATH = /^PATH=(.+)$/m.exec(stdout)?.[1] ?? process.env.PATH;
}
