// A case as something to solve. Evaluations, Harbor and SWE-bench all start from its verified export.
import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import {
  compareText,
  draftName,
  filterTree,
  InputError,
  isFolder,
  keyOf,
  sha256,
  treeId,
  type Store,
} from '../../core/index.ts';
import { CASE_FILE, findCase, importedExport, readCase, type Case, type Host } from '../../source/index.ts';
import {
  EXPORT_FILES,
  isExport,
  openExport,
  placeFiles,
  type ExportFile,
  type OpenExport,
} from '../bundle/index.ts';
import { exportCase } from './export.ts';
import type { StoreWithSpend } from './origin.ts';

export interface Task extends OpenExport {
  /** See `taskId`. */
  id: string;
  /** The name of the folder that it was given as. It may reveal the cause, so no solver sees it. */
  name: string;
  /** The workspace's own copy of the export, which outlasts any edit of the case. */
  dir: string;
  /** The case's folder, unless it was given as an export. */
  caseDir?: string;
  warnings: string[];
}

export interface TaskOptions {
  /** A PEM file. Exports that another key signed are refused. */
  key?: string;
  acceptMatch?: boolean;
}

/** An id that hashes all that a solver sees or is graded by, and does not reveal the bug. A new probe does not change it. */
export const taskId = (host: Host, { files }: Case): string => taskIdFrom(host, gradedFilesId(files));

export const gradedFilesId = (files: Case['files']): string =>
  treeId(filterTree(files, (path) => /^(bug\.patch|report\.md|checks\/.*)$/.test(path)));

export function taskIdFrom(host: Host, gradedId: string): string {
  const app = host.file.name.toLowerCase().match(/[a-z0-9]+/g) ?? ['app'];
  return `${app.join('-').slice(0, 40).replace(/-$/, '')}-${keyOf(host.id, gradedId).slice(0, 12)}`;
}

/** Each reference is a qualified case, an export, or a folder of either. One that is given twice counts once. */
export async function tasksOf(
  store: StoreWithSpend,
  references: string[],
  options: TaskOptions = {},
): Promise<Task[]> {
  const tasks = new Map<string, Task>();
  for (const reference of references)
    for (const each of await expandReference(reference)) {
      const task = await prepareTask(store, each, options).catch((error: unknown) => {
        const isOnlyReference = each === reference && references.length === 1;
        throw error instanceof InputError && !isOnlyReference
          ? new InputError(`${each}: ${error.message}`)
          : error;
      });
      if (!tasks.has(task.id)) tasks.set(task.id, task);
    }
  return [...tasks.values()];
}

const isCaseOrExport = (dir: string) => existsSync(join(dir, CASE_FILE)) || isExport(dir);

async function expandReference(reference: string): Promise<string[]> {
  if (isCaseOrExport(reference) || !(await isFolder(reference))) return [reference];
  const names = (await readdir(reference)).filter((name) => !name.startsWith('.')).sort(compareText);
  const inside = names.map((name) => join(reference, name)).filter(isCaseOrExport);
  return inside.length ? inside : [reference];
}

async function prepareTask(store: StoreWithSpend, reference: string, options: TaskOptions): Promise<Task> {
  if (isExport(reference) && !existsSync(join(reference, CASE_FILE)))
    return {
      ...(await copyIntoWorkspace(store, reference, options.key)),
      name: basename(resolve(reference)),
      warnings: [],
    };

  const { dir: caseDir, name, origin } = await findCase(store, reference);
  if (origin === 'imported') {
    // An unedited import is covered by its own certificate, and needs no admission here.
    const imported = await copyIntoWorkspace(store, importedExport(caseDir), options.key);
    if (imported.kase.id === (await readCase(caseDir)).id)
      return { ...imported, name, caseDir, warnings: [] };
  }
  const draft = join(store.dir, 'exports', draftName('task'));
  try {
    const { warnings } = await exportCase(store, reference, draft, options);
    return { ...(await copyIntoWorkspace(store, draft)), name, caseDir, warnings };
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function copyIntoWorkspace(
  store: Store,
  from: string,
  key?: string,
): Promise<Omit<Task, 'name' | 'warnings'>> {
  await openExport(store, from, key);
  const read = EXPORT_FILES.map(async (name) => [name, await readFile(join(from, name))]);
  const files = Object.fromEntries(await Promise.all(read)) as Record<ExportFile, Buffer>;
  const dir = join(store.dir, 'exports', keyOf(Object.values(files).map(sha256)).slice(0, 32));
  if (!existsSync(dir))
    await placeFiles(dir, files).catch((error: unknown) => {
      // Ignore the error if another process has just stored the same bytes.
      if (!existsSync(dir)) throw error;
    });
  return openTask(store, dir, key);
}

/** Opens one of the workspace's own copies again. */
export async function openTask(
  store: Store,
  dir: string,
  key?: string,
): Promise<Omit<Task, 'name' | 'warnings'>> {
  const opened = await openExport(store, dir, key);
  return { ...opened, id: taskId(opened.host, opened.kase), dir };
}
