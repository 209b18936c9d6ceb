// What the tests of `host add` share: variants of the tiny app, and ways to look at the result.
import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { codes, tempDir, type workspace } from './cli.ts';
import { caseFile, caseFiles, hostFiles, SERVER, suiteFile, writeFiles, type Files } from './fixtures.ts';

type Lab = ReturnType<typeof workspace>;
type Result = Awaited<ReturnType<Lab['run']>>;

export const sh = (cwd: string, command: string) => promisify(execFile)('sh', ['-c', command], { cwd });

export const manifest = (fields: object) =>
  JSON.stringify({ name: 'fruit', type: 'module', scripts: {}, ...fields }, null, 2);

export const scripts = (test: string, more: object = {}) => ({ start: 'node src/server.js', test, ...more });

/** The tiny app in a new folder. */
export const app = (changes: Files = {}) => writeFiles(join(tempDir(), 'app'), hostFiles(changes));

/** The tiny app with scripts, and no host file. */
export const bareApp = (changes: Files = {}) =>
  app({
    'bugwalk.yaml': undefined,
    'package.json': manifest({ scripts: scripts('node --test') }),
    ...changes,
  });

/** The tiny case in a new folder, on the host added as `fruit`. */
export const caseOnFruit = (changes: Files = {}) =>
  writeFiles(join(tempDir(), 'case'), caseFiles({ 'case.yaml': caseFile({ host: 'fruit' }), ...changes }));

/** The title of the one test in each suite that the tiny case's bug fails. */
export const CATCHES = 'ignores letter case';

export const CATCHING_SUITE = suiteFile(
  `test('${CATCHES}', async () => assert.deepEqual(await find('PEAR'), ['pear']));`,
);

/** The tiny server, with another expression for its port. */
export const serverOn = (port: number | string) => SERVER.replace('process.env.PORT', String(port));

/** Adds a host that must get a baseline. `written` is its host file. */
export async function add(lab: Lab, dir: string, ...flags: string[]) {
  const result = await lab.run(['host', 'add', dir, ...flags]);
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return { ...result.json, written: parse(readFileSync(result.json.file, 'utf8')) };
}

export async function expectCaught(lab: Lab, kase = caseOnFruit(), title = CATCHES): Promise<void> {
  const result = await lab.run(['qualify', kase, '--quick', '--jobs', '2']);
  expect(result.code, result.stdout + result.stderr).toBe(1);
  expect(codes(result)).toEqual(['suite_catches_bug']);
  expect(result.json.reasons[0].message).toContain(title);
}

export function expectQualified(result: Result): void {
  expect(result.json.verdict, result.stdout + result.stderr).toBe('qualified');
}

export function expectError(result: Result, code: number, ...parts: string[]): void {
  expect(result.code, result.stdout + result.stderr).toBe(code);
  for (const part of parts) expect(result.stderr).toContain(part);
  expect(result.stderr).not.toMatch(/^\s+at .*:\d+/m);
}

/** The change times of all files below the folder, which show any write, even one that was undone. */
export const stampsOf = (dir: string) =>
  ['.', ...readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort()].map(
    (path) => `${path} ${lstatSync(join(dir, path)).ctimeMs}`,
  );

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
}

/** A free port below the ranges from which the lab and the system pick theirs. */
export async function fixedPort(): Promise<number> {
  for (;;) {
    const [server, port] = [createServer(), randomInt(11_000, 20_000)];
    try {
      await listen(server, port);
      await once(server.close(), 'close');
      return port;
    } catch {
      // It is taken.
    }
  }
}

/** Runs a command as on a system with no network namespaces, where a stranger's port is the copy's too. */
export const SHARED_NETWORK = { env: { BUGWALK_NETWORK: 'shared' } };

/** Someone else's server, which answers as the clean app does until the test ends. */
export async function stranger(port: number): Promise<void> {
  const server = createServer((request, response) => {
    const query = new URL(request.url ?? '', 'http://app').searchParams.get('q') ?? '';
    response.end(
      JSON.stringify(['apple', 'pear', 'plum'].filter((each) => each.includes(query.toLowerCase()))),
    );
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await listen(server, port);
}
