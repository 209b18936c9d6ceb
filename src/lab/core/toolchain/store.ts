import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, readlink, rm, stat, symlink } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import semver from 'semver';
import { codeOf, MachineError, messageOf } from '../util/errors.ts';
import { listFolderSync } from '../util/list-folder.ts';

export interface InstalledTool {
  name: string;
  version: string;
  /** The folder that holds the program. */
  folder: string;
}

export interface ToolOptions {
  note(text: string): void;
  signal: AbortSignal;
}

const STORE = '.store';
const ABANDONED_MS = 24 * 60 * 60 * 1000;
export const GET_TIMEOUT_MS = 15 * 60 * 1000;
const oneAtATime = pLimit(1);

/** Lists the programs stored as `<parent>/<prefix><version>/<bin>/<name>`, newest first. */
export function toolsIn(parent: string, prefix: string, bin: string, name: string): InstalledTool[] {
  return listFolderSync(parent)
    .flatMap((entry) => {
      const version = entry.startsWith(prefix) && semver.valid(entry.slice(prefix.length));
      const folder = resolve(parent, entry, bin);
      return version && existsSync(join(folder, name)) ? [{ name, version, folder }] : [];
    })
    .sort((a, b) => semver.rcompare(a.version, b.version));
}

/**
 * Returns the result of `find`, running `install` first if needed. `install` fills a new folder and returns the
 * version. A conda prefix cannot be moved, so the folder stays in place and is published atomically by a symlink named
 * `<name>-<version>`. Neither a crash nor a second process can thus expose a half-installed tool.
 */
export async function findOrInstall(
  toolsDir: string,
  name: string,
  find: () => InstalledTool | undefined,
  install: (folder: string) => Promise<string>,
): Promise<InstalledTool> {
  const tool = find() ?? (await oneAtATime(() => find() ?? publish(toolsDir, name, install).then(find)));
  if (!tool) throw new MachineError(`${name} in ${toolsDir} is damaged. Delete that folder and try again.`);
  return tool;
}

async function publish(toolsDir: string, name: string, install: (folder: string) => Promise<string>) {
  const store = resolve(toolsDir, STORE);
  const folder = await mkdir(store, { recursive: true })
    .then(() => mkdtemp(join(store, `${name}-`)))
    .catch((error: unknown) => {
      throw new MachineError(
        `Cannot install ${name}: ${messageOf(error)}. Make ${toolsDir} a writable folder.`,
      );
    });
  await removeAbandoned(toolsDir);
  try {
    const version = await install(folder);
    await symlink(join(STORE, basename(folder)), join(toolsDir, `${name}-${version}`), 'junction');
  } catch (error) {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** A launcher script, or `pg_config`, is smaller than this. */
const SCRIPT_BYTES = 2 ** 20;

/**
 * Call after the workspace has moved. Unpublishes the tools whose scripts contain the former path, so that they are
 * installed again.
 */
export async function forgetMovedTools(toolsDir: string, formerDir: string): Promise<void> {
  async function mentionsFormerDir(file: string): Promise<boolean> {
    const info = await stat(file).catch(() => undefined);
    if (!info?.isFile() || info.size > SCRIPT_BYTES) return false;
    return (await readFile(file)).includes(join(formerDir, STORE));
  }
  for (const link of listFolderSync(toolsDir).map((entry) => join(toolsDir, entry))) {
    if (!(await readlink(link).catch(() => ''))) continue;
    const programs = listFolderSync(join(link, 'bin')).map((name) => join(link, 'bin', name));
    if ((await Promise.all(programs.map(mentionsFormerDir))).includes(true)) await rm(link);
  }
}

/** Removes the folders left by installs that crashed. */
async function removeAbandoned(toolsDir: string): Promise<void> {
  const links = listFolderSync(toolsDir).map((entry) => readlink(join(toolsDir, entry)).catch(() => ''));
  const published = new Set((await Promise.all(links)).map((target) => basename(target)));
  for (const entry of listFolderSync(join(toolsDir, STORE)).filter((entry) => !published.has(entry))) {
    const folder = join(toolsDir, STORE, entry);
    const info = await stat(folder).catch(() => undefined);
    if (info && Date.now() - info.mtimeMs > ABANDONED_MS) await rm(folder, { recursive: true, force: true });
  }
}

/** Runs a program and returns its standard output. If it fails, the error's message is the end of its output. */
export function runForOutput(
  program: string,
  args: string[],
  options: { signal: AbortSignal; cwd?: string; env?: NodeJS.ProcessEnv; timeout?: number },
): Promise<string> {
  options.signal.throwIfAborted();
  const settings = {
    timeout: GET_TIMEOUT_MS,
    maxBuffer: 2 ** 26,
    killSignal: 'SIGKILL' as const,
    ...options,
  };
  return new Promise((done, fail) => {
    execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) return done(stdout.trim());
      const output = (stderr.trim() || stdout.trim()).split('\n').slice(-8).join('\n');
      fail(new Error(output || error.message));
    });
  });
}
