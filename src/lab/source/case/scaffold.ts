import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { stringify } from 'yaml';
import {
  busyText,
  InputError,
  isFree,
  numberedNames,
  packagePath,
  readFolder,
  requireWritable,
  treeFile,
  withFreePath,
  withSoleUse,
  writeFolder,
  type Store,
} from '../../core/index.ts';
import type { Host } from '../host/host.ts';
import { findHost, unknownHost } from '../host/registry.ts';
import { rememberCase } from './library.ts';
import { SCRATCH, writeScratch } from './scratch.ts';

interface NewCase {
  dir: string;
  scratch: string;
  host: string;
}

/**
 * Starts a case: files to fill in, and a scratch copy of the host's tree in which to make the bug. With no `folder`,
 * a new one is named after `stem`, or else after the host.
 */
export async function newCase(
  store: Store,
  reference: string,
  folder?: string,
  stem?: string,
): Promise<NewCase> {
  const host = await findHost(store, reference);
  if (!host) throw new InputError(await unknownHost(store, reference));
  const write = (target: string) => scaffold(store, reference, host, target);
  if (folder !== undefined) return withSoleUse(folder, busyText(folder), () => write(resolve(folder)));
  return withFreePath(stem ? numberedNames(stem) : (count) => `${host.file.name}-case-${count}`, write);
}

async function scaffold(store: Store, reference: string, host: Host, target: string): Promise<NewCase> {
  const { name, ready } = host.file;
  if (!(await isFree(target))) {
    throw new InputError(`${target} already holds files. Give a new folder for the case.`);
  }

  await requireWritable(target);
  await mkdir(target, { recursive: true });
  // `..` in case.yaml is followed from the real folder, not from a link to it.
  const dir = await realpath(target);
  const byName = (await findHost(store, name, dir))?.id === host.id;
  const typed = existsSync(reference) ? reference : reference.replaceAll('\\', '/');
  const byFolder = existsSync(typed) ? relative(dir, await realpath(typed)) : reference;
  const values = {
    HOST: stringify(byName ? name : byFolder, { lineWidth: 0 }).trim(),
    READY: JSON.stringify(ready),
  };
  const { tree: template } = await readFolder(packagePath('resources', 'new-case'));
  const filled = [...template].map(([path, { bytes }]) => {
    const text = bytes.toString().replace(/__(HOST|READY)__/g, (_, key: keyof typeof values) => values[key]);
    return [path, treeFile(text)] as const;
  });
  await writeFolder(dir, new Map([...filled, ['.gitignore', treeFile(`/${SCRATCH}/\n`)]]));
  await writeScratch(store, dir, host, host.tree);
  await rememberCase(store, dir);
  return { dir, scratch: join(dir, SCRATCH), host: name };
}
