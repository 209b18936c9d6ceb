import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Format } from '../../../../contract/formats.ts';
import {
  compareText,
  InputError,
  treeFile,
  under,
  VERSION,
  whileWriting,
  type Tree,
} from '../../../core/index.ts';
import { CASE_FILE } from '../../../source/index.ts';
import { EXPORT_FILES, isExport } from '../../bundle/index.ts';
import type { StoreWithSpend } from '../origin.ts';
import { tasksOf, type Task, type TaskOptions } from '../tasks.ts';
import { codeArchive } from './code.ts';
import { checkSetFolder, placeSet, requireNoTaskLost } from './folder.ts';
import { harborTask } from './harbor.ts';
import { taskBaseImage } from './image.ts';
import { swebenchSet, swebenchTask, type SwebenchRow } from './swebench.ts';

export interface ExportedSet {
  dir: string;
  format: Format;
  /** Sorted by id. `name` may reveal the cause. `base` is the image that the task's image starts from. */
  tasks: { id: string; name: string; dir: string; signer: string; base?: string }[];
  files: string[];
  warnings: string[];
}

/** Writes qualified cases, exports and folders of either as one set, with a folder for each. */
export async function exportSet(
  store: StoreWithSpend,
  references: string[],
  out: string,
  {
    format,
    replace,
    signal,
    ...options
  }: TaskOptions & { format: Format; replace?: boolean; signal?: AbortSignal },
): Promise<ExportedSet> {
  if (!references.length) throw new InputError('Give at least one case.');
  const dir = resolve(out);
  await checkSetFolder(dir);
  const tasks = (await tasksOf(store, references, options)).sort((a, b) => compareText(a.id, b.id));
  if (!replace) await requireNoTaskLost(dir, format, tasks);
  const folderOf = ({ id }: Task) => (format === 'swebench' ? `tasks/${id}` : id);
  const archives = new Map<string, Buffer>();
  const rows: SwebenchRow[] = [];

  async function filesOf(task: Task): Promise<Tree> {
    if (format === 'bugwalk') return readExportFiles(task);
    const code = archives.get(task.host.id) ?? (await codeArchive(task.host));
    archives.set(task.host.id, code);
    if (format === 'harbor') return harborTask(task, code);
    const { row, files } = await swebenchTask(task, code);
    rows.push(row);
    return files;
  }

  const write: Parameters<typeof placeSet>[1] = async (add) => {
    for (const task of tasks) {
      if (signal?.aborted) throw new InputError('Cancelled. Nothing was written.');
      const tree = await filesOf(task).catch((error: unknown) => {
        throw error instanceof InputError ? new InputError(`${task.name}: ${error.message}`) : error;
      });
      await add(under(folderOf(task), tree));
    }
    if (format === 'swebench') await add(swebenchSet(rows));
    return { format, bugwalk: VERSION, tasks: tasks.map(({ id, name }) => ({ id, name })) };
  };
  const files = await whileWriting(store, dir, () => placeSet(dir, write));

  return {
    dir,
    format,
    tasks: tasks.map((task) => ({
      id: task.id,
      name: task.name,
      dir: join(dir, folderOf(task)),
      signer: task.signer,
      ...(format !== 'bugwalk' && { base: taskBaseImage(task.host.file) }),
    })),
    files: files.map((path) => join(dir, path)),
    warnings: tasks.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`)),
  };
}

async function readExportFiles({ dir }: Task): Promise<Tree> {
  const read = EXPORT_FILES.map(async (name) => [name, treeFile(await readFile(join(dir, name)))] as const);
  return new Map(await Promise.all(read));
}

/** Whether a reference is a folder of cases or exports, and not itself a case. */
export async function holdsMany(reference: string): Promise<boolean> {
  const isCase = (dir: string) => existsSync(join(dir, CASE_FILE));
  if (isCase(reference)) return false;
  const names = await readdir(reference).catch(() => []);
  return names.some((name) => isCase(join(reference, name)) || isExport(join(reference, name)));
}
