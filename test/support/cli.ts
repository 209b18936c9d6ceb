import { spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

export const CLI = join(import.meta.dirname, '../../dist/cli/main.js');

const made: string[] = [];
afterAll(() => made.splice(0).forEach((dir) => rmSync(dir, { recursive: true, force: true })));

/** A folder that goes when the test file ends. Its name has a space and an accent, as users' folders do. */
export function tempDir(prefix = 'bw é '): string {
  made.push(realpathSync(mkdtempSync(join(tmpdir(), prefix))));
  return made.at(-1)!;
}

/** The real CLI on a workspace of its own. */
export function workspace(home = tempDir()) {
  /** Starts a command. `stderr()` is what it has printed so far, and `done` its end. */
  function start(
    args: string[],
    { env = {}, cwd = home, input = undefined as Buffer | string | undefined } = {},
  ) {
    // One copy at a time unless the test gives `--jobs`: other test files keep the cores busy, and a second runner of
    // checks would only add to the load.
    const jobs =
      ['qualify', 'grade', 'replay'].includes(args[0]!) && !args.includes('--jobs') ? ['--jobs', '1'] : [];
    const child = spawn(process.execPath, [CLI, ...args, ...jobs], {
      cwd,
      env: { ...process.env, BUGWALK_HOME: home, ...env },
    });
    child.stdin.on('error', () => {}).end(input);
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
    const done = new Promise<number | null>((resolve) => child.on('close', resolve)).then((code) => ({
      code,
      stdout,
      stderr,
      json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined,
    }));
    return { child, done, stderr: () => stderr };
  }

  /** Runs a command with `--json` to its end. */
  const run = (args: string[], options?: Parameters<typeof start>[1]) =>
    start([...args, '--json'], options).done;

  return { home, start, run };
}

/** The codes of a result's reasons. */
export const codes = (result: { json: { reasons: { code: string }[] } }) =>
  result.json.reasons.map(({ code }) => code);

/** For `test.skipIf`: a test that lacks a part is skipped and says so, but fails in CI. */
export function lacking(part: string, isThere: unknown): boolean {
  if (isThere) return false;
  if (process.env.CI) throw new Error(`CI must have ${part}.`);
  console.warn(`Skipped: this machine lacks ${part}.`);
  return true;
}
