import { existsSync } from 'node:fs';
import { copyFile, realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { HostFile, testLabel } from '../../contract/host.ts';
import type { Reason } from '../../contract/verdict.ts';
import { InputError } from '../base/errors.ts';
import { isFolder, writeAtomic } from '../base/files.ts';
import { CopyFailure, openBench, type RunOptions } from '../copy/bench.ts';
import { detectHost, hostFileText, type Detected } from '../detect/detect.ts';
import { HOST_FILE, type Host } from '../host/host.ts';
import {
  hostInTree,
  hostWithFile,
  listHosts,
  readApp,
  recordHost,
  type HostRecord,
} from '../host/registry.ts';
import { runJob, Stopped, type Lab, type RunningJob } from '../job/job.ts';
import { chooseSandbox } from '../sandbox/backends.ts';
import type { Tree } from '../tree/tree.ts';
import { findApp } from './ports.ts';
import { NoTestsRan, takeBaseline } from './take.ts';

export interface AddOptions extends RunOptions {
  /** For a host file that the lab writes. */
  name?: string;
  /** Works the host file out anew, although the workspace has one. */
  detect?: boolean;
  /** Asks the user for what could not be worked out. */
  ask?: (question: string) => Promise<string | undefined>;
}

export interface AddedHost {
  name: string;
  file: string;
  baseline: { passed: number; setAside: number };
  setAside: { test: string; why: string }[];
  /** Why there is no baseline, if there is none. */
  reasons: Reason[];
  warnings: readonly string[];
}

/** Pins an app's tree, writes its host file if it has none, and takes its baseline. */
export async function addHost(lab: Lab, folder: string, options: AddOptions = {}): Promise<AddedHost> {
  if (!(await isFolder(folder)))
    throw new InputError(`${folder} is not a folder. Give the folder that holds the app.`);
  const sandbox = chooseSandbox(options.sandbox, { trusted: true });
  const dir = await realpath(folder);
  const { tree, leftOut } = await readApp(lab, dir);
  if (!tree.size) throw new InputError(`${folder} is empty. Give the folder that holds the app.`);
  const own = hostInTree(tree, dir);
  if (own && options.name)
    throw new InputError(`${join(dir, HOST_FILE)} names this host. Change it there, not with --name.`);
  const { file, detected } = own
    ? { file: join(dir, HOST_FILE) }
    : await workspaceFile(lab, dir, tree, options);
  let host = own ?? (await hostWithFile(tree, file));
  if (![...tree.keys()].some((path) => host.scope.isSource(path))) {
    const line = host.text.split('\n').findIndex((text) => text.startsWith('source')) + 1;
    throw new InputError(
      `${file}:${line || 1}: \`source\` matches no file of the app but tests. List the folders that hold its code.`,
    );
  }
  const { name } = host.file;
  const replaced = (await listHosts(lab)).find((record) => record.name === name && record.dir !== dir);
  await recordHost(lab, { name, dir, file: own ? null : file }, tree);

  return runJob(lab, { kind: 'baseline', subject: name }, options, async (job) => {
    if (replaced) job.warn(`The name ${name} now means this folder, and no longer ${replaced.dir}.`);
    for (const { path, why } of leftOut) job.warn(`Left out ${path}, which ${why}.`);
    for (const note of detected?.notes ?? []) job.note(note);
    const added = { name, file, warnings: job.warnings };
    try {
      const bench = await openBench(job, host, sandbox);
      const app = detected && (await findApp(bench, detected.readyPaths));
      if (detected && app)
        host = await rewrite(job, file, tree, { ...detected, draft: { ...detected.draft, ...app } });
      const { passed, setAside } = await takeBaseline({ ...bench, host }, options.jobs, app && {});
      const counts = { passed: passed.length, setAside: setAside.length };
      return {
        ...added,
        baseline: counts,
        setAside: setAside.map((test) => ({ test: testLabel(test), why: test.why })),
        reasons: [],
      };
    } catch (error) {
      if (!(error instanceof CopyFailure || error instanceof NoTestsRan || error instanceof Stopped))
        throw error;
      return {
        ...added,
        baseline: { passed: 0, setAside: 0 },
        setAside: [],
        reasons: [{ code: error.code, message: error.message }],
      };
    }
  });
}

async function rewrite(job: RunningJob, file: string, tree: Tree, detected: Detected): Promise<Host> {
  await writeAtomic(file, hostFileText(detected));
  job.note(`Wrote ${file}`);
  return hostWithFile(tree, file);
}

/** The folder's host file in the workspace. One that is there already may hold the user's edits, so it stays. */
async function workspaceFile(
  lab: Lab,
  dir: string,
  tree: Tree,
  options: AddOptions,
): Promise<{ file: string; detected?: Detected }> {
  const records = await listHosts(lab);
  const known = records.find((record) => record.dir === dir && record.file);
  const renamed = options.name !== undefined && options.name !== known?.name;
  if (known?.file && existsSync(known.file) && !options.detect && !renamed) return { file: known.file };

  const detected = await withAnswers(detectHost(tree, basename(dir)), options.ask);
  const name = options.name ?? known?.name ?? freeName(detected.draft.name as string, records);
  if (!HostFile.shape.name.safeParse(name).success) {
    throw new InputError(
      `"${name}" cannot name a host. Use letters, digits, spaces, dots, dashes and underscores.`,
    );
  }
  detected.draft.name = name;
  const file = join(lab.dir, 'hosts', name, HOST_FILE);
  if (existsSync(file)) await copyFile(file, `${file}.${Date.now()}.bak`);
  await writeAtomic(file, hostFileText(detected));
  if (!detected.missing.length) return { file, detected };

  await recordHost(lab, { name, dir, file }, tree);
  const questions = detected.missing.map(({ key, question }) => `\n  ${key}: ${question}`).join('');
  throw new InputError(
    `Some of this app could not be worked out.${questions}\nFill that in at ${file}, then run \`bugwalk host add\` again.`,
  );
}

async function withAnswers(detected: Detected, ask: AddOptions['ask']): Promise<Detected> {
  const draft = { ...detected.draft };
  for (const { key, question } of detected.missing) {
    const answer = (await ask?.(question))?.trim();
    if (!answer) continue;
    if (key === 'start') draft.start = answer;
    if (key === 'source') draft.source = answer.split(/[\s,]+/);
    if (key === 'suite')
      draft.suite = { runner: /playwright/.test(answer) ? 'playwright' : 'junit', command: answer };
  }
  return { ...detected, draft, missing: detected.missing.filter(({ key }) => draft[key] === undefined) };
}

function freeName(wanted: string, records: HostRecord[]): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    if (!records.some((record) => record.name === name)) return name;
  }
}
