import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { testLabel } from '../../contract/host.ts';
import type { Reason } from '../../contract/verdict.ts';
import { InputError } from '../base/errors.ts';
import { isFolder } from '../base/files.ts';
import { CopyFailure, openBench, type RunOptions } from '../copy/bench.ts';
import { HOST_FILE, type Host } from '../host/host.ts';
import { hostInTree, hostWithFile, listHosts, readApp, recordHost } from '../host/registry.ts';
import { runJob, Stopped, type Lab } from '../job/job.ts';
import { chooseSandbox } from '../sandbox/backends.ts';
import { findApp, NoReadyPath } from './ports.ts';
import { NoTestsRan, takeBaseline } from './take.ts';
import { completeFile, workspaceFile, type FileOptions, type WorkspaceFile } from './workspace-file.ts';

export type AddOptions = RunOptions & FileOptions;

export interface AddedHost {
  name: string;
  file: string;
  /** Changes with the tree and the host file. */
  id: string;
  baseline: { passed: number; setAside: number };
  setAside: { test: string; why: string }[];
  /** Why there is no baseline, if there is none. */
  reasons: Reason[];
  warnings: readonly string[];
}

/** Pins an app's tree, and writes its host file if it has none. It runs nothing of the app's. */
export async function pinHost(
  lab: Lab,
  folder: string,
  options: FileOptions,
): Promise<WorkspaceFile & { host: Host; warnings: string[] }> {
  if (!(await isFolder(folder)))
    throw new InputError(`${folder} is not a folder. Give the folder that holds the app.`);
  const dir = await realpath(folder);
  const { tree, leftOut } = await readApp(lab, dir);
  if (!tree.size) throw new InputError(`${folder} is empty. Give the folder that holds the app.`);
  const own = hostInTree(tree, dir);
  if (own && options.name)
    throw new InputError(`${join(dir, HOST_FILE)} names this host. Change it there, not with --name.`);
  if (own && options.detect)
    throw new InputError(`${join(dir, HOST_FILE)} is this app's own host file. Remove it to use --detect.`);
  const { file, notes, readyPaths }: WorkspaceFile = own
    ? { file: join(dir, HOST_FILE), notes: [] }
    : await workspaceFile(lab, dir, tree, options);
  const host = own ?? (await hostWithFile(tree, file));
  const { name } = host.file;
  const replaced = (await listHosts(lab)).find((record) => record.name === name && record.dir !== dir);
  await recordHost(lab, { name, dir, file: own ? null : file }, tree);

  const warnings = leftOut.map(({ path, why }) => `Left out ${path}, which ${why}.`);
  if (replaced) warnings.unshift(`The name ${name} now means this folder, and no longer ${replaced.dir}.`);
  return { host, file, notes, readyPaths, warnings };
}

/** Pins a host, and takes its baseline. */
export async function addHost(lab: Lab, folder: string, options: AddOptions = {}): Promise<AddedHost> {
  const sandbox = await chooseSandbox(options.sandbox, { trusted: true });
  const { file, notes, readyPaths, warnings, ...pinned } = await pinHost(lab, folder, options);
  let { host } = pinned;
  const { name } = host.file;

  return runJob(lab, { kind: 'baseline', subject: name }, options, async (job) => {
    warnings.forEach(job.warn);
    notes.forEach(job.note);
    const added = { name, file, warnings: job.warnings };
    try {
      const bench = await openBench(job, host, sandbox);
      const app = readyPaths && (await findApp(bench, readyPaths));
      if (app) {
        await completeFile(file, app);
        host = await hostWithFile(host.tree, file);
      }
      const { passed, setAside } = await takeBaseline({ ...bench, host }, options.jobs, app && {});
      const counts = { passed: passed.length, setAside: setAside.length };
      return {
        ...added,
        id: host.id,
        baseline: counts,
        setAside: setAside.map((test) => ({ test: testLabel(test), why: test.why })),
        reasons: [],
      };
    } catch (error) {
      if (error instanceof NoReadyPath) {
        throw new InputError(
          `The app starts, but answers 2xx at none of ${readyPaths?.join(', ')}.\n` +
            `Add \`ready:\` with a path that does to ${file}, then run \`bugwalk host add\` again.`,
        );
      }
      if (!(error instanceof CopyFailure || error instanceof NoTestsRan || error instanceof Stopped))
        throw error;
      return {
        ...added,
        id: host.id,
        baseline: { passed: 0, setAside: 0 },
        setAside: [],
        reasons: [{ code: error.code, message: error.message }],
      };
    }
  });
}
