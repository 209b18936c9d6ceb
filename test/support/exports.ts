// Helpers for tests that export, import and grade the tiny case.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './cli.ts';
import { checksFile } from './fixtures.ts';

/** Docker is out of reach, whatever this machine has: nothing listens on this socket. */
export const noDocker = () => ({ DOCKER_HOST: `unix://${join(tempDir(), 'docker.sock')}` });

/** A PATH with Node on it and nothing else. */
export function onlyNode() {
  const PATH = tempDir();
  symlinkSync(process.execPath, join(PATH, 'node'));
  return { PATH };
}

/** The tiny checks and a control that fails while `flag` exists: the same bytes then give another result. */
export const checksWithSwitch = (flag: string) =>
  `import { existsSync } from 'node:fs';\n${checksFile(
    `test('the switch is off', () => expect(existsSync(${JSON.stringify(flag)})).toBe(false));`,
  )}`;

export function copyOf(dir: string): string {
  const copy = join(tempDir(), 'copy');
  cpSync(dir, copy, { recursive: true });
  return copy;
}

export function unpack(archive: string): string {
  const dir = tempDir();
  execFileSync('tar', ['-xzf', archive, '-C', dir]);
  return dir;
}

export const edit = (path: string, change: (text: string) => string) =>
  writeFileSync(path, change(readFileSync(path, 'utf8')));

/** Runs git as a user with no config. */
export const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' },
    stdio: 'pipe',
  }).toString();
