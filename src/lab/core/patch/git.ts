import { execFile } from 'node:child_process';
import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '../tree/limits.ts';
import { draftName } from '../util/drafts.ts';
import { codeOf, InputError, MachineError } from '../util/errors.ts';

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

export async function inTempFolder<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = join(tmpdir(), draftName('patch'));
  await mkdir(dir, { mode: 0o700 });
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** Runs git with no config of the user's or the system's, and no repository but `<dir>/repository`. */
export function git(dir: string, args: string[], input?: Buffer, signal?: AbortSignal): Promise<GitResult> {
  const env = {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    LC_ALL: 'C',
    GIT_DIR: join(dir, 'repository'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    // A few bytes of binary delta can ask for gigabytes. Growing buffers overshoot by half.
    GIT_ALLOC_LIMIT: String(2 * LIMITS.fileBytes),
  };
  const options = { cwd: dir, env, encoding: 'buffer', maxBuffer: Infinity, signal } as const;
  return new Promise((resolve, reject) => {
    const child = execFile('git', args, options, (error, stdout, stderr) => {
      if (!error || typeof error.code === 'number') resolve({ ok: !error, stdout, stderr: String(stderr) });
      else if (signal?.aborted) reject(new InputError(TOO_SLOW));
      else if (codeOf(error) === 'ENOENT') reject(new MachineError(NO_GIT));
      else reject(new MachineError(`git could not run (${error.code ?? error.signal}). Try again.`));
    });
    // git may exit before it has read everything; its exit code says why.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export const TOO_SLOW = 'The patch takes too long to read and apply. Leave out large and generated files.';

export const gitFault = (result: GitResult): MachineError =>
  new MachineError(
    `git failed: ${result.stderr.trim()}. Check that \`git --version\` works and that ${tmpdir()} has free space.`,
  );

export const NO_GIT =
  'Bugwalk needs git for patches, and found none on PATH. Install it (`apt install git`, `brew install git` or https://git-scm.com/downloads) and try again.';
