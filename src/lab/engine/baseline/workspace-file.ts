import { existsSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { HostFile } from '../../../contract/host.ts';
import {
  decodeText,
  InputError,
  LIMITS,
  parseYaml,
  readLimited,
  sha256,
  treeId,
  writeAtomic,
  type Store,
  type Tree,
} from '../../core/index.ts';
import {
  dataPathsOf,
  detectHost,
  HOST_FILE,
  hostFileText,
  hostWithFile,
  lineOfKey,
  listHosts,
  readyPathsOf,
  withValues,
  type Adjustments,
  type Detected,
} from '../../source/index.ts';
import type { ReadyCandidates } from './find-app.ts';
import { forgetRepairs, hasKeptRepairs, keepRepairs, readKeptRepairs } from './kept-repairs.ts';
import type { HostRepairs } from './repair-host-file.ts';

export interface FileOptions {
  /** For a host file that the lab writes. */
  name?: string;
  /** Works the host file out anew, although the user has edited it. */
  detect?: boolean;
  /** Leaves the tree and the working host file of a host that was added before as they are. */
  dryRun?: boolean;
  /** Asks the user for what could not be worked out. */
  ask?: (question: string) => Promise<string | undefined>;
}

export interface WorkspaceFile {
  file: string;
  notes: string[];
  /** What a dry run would have put in the file. */
  unwritten?: string;
  /** Why the file cannot be tried as it is. */
  problem?: HostFileProblem & { name: string };
  /** Present while the file has yet to be tried on the running app. */
  guesses?: ReadyCandidates;
  /** Present while the lab may change the file. */
  detection?: {
    detect: (adjustments: Adjustments) => Detected;
    repairs: HostRepairs;
    keep: (repairs: HostRepairs) => Promise<void>;
  };
  /** The changes that earlier trials made to the file. */
  changes?: string[];
  suiteWarnings?: string[];
}

/** The host file of an app that has none of its own. It is detected anew as the app changes, until the user edits it. */
export async function workspaceFile(
  store: Store,
  dir: string,
  tree: Tree,
  options: FileOptions,
): Promise<WorkspaceFile> {
  if (options.name !== undefined && !HostFile.shape.name.safeParse(options.name).success) {
    throw new InputError(
      `"${options.name}" cannot name a host. Use letters, digits, spaces, dots, dashes and underscores.`,
    );
  }
  const records = await listHosts(store);
  const known = records.find((record) => record.dir === dir);
  if (known?.file && !options.detect && (await isEdited(known.file)))
    return editedFile(known.file, tree, options.name);

  const first = detectHost(tree, basename(dir));
  const isTaken = (name: string) => records.some((record) => record.name === name);
  const name = options.name ?? known?.name ?? firstFree(first.draft.name as string, isTaken);
  const named = (detected: Detected) => ({ ...detected, draft: { ...detected.draft, name } });
  const detect = (adjustments: Adjustments) => named(detectHost(tree, basename(dir), adjustments));
  // A host keeps its file when it is renamed, so the folder with this name may belong to another host.
  const hostFileIn = (folder: string) => join(store.dir, 'hosts', folder, HOST_FILE);
  const file = known?.file ?? hostFileIn(firstFree(name, (folder) => existsSync(hostFileIn(folder))));

  const basis = { detected: sha256(hostFileText(named(first))), tree: treeId(tree) };
  const kept = options.detect || !existsSync(file) ? undefined : await readKeptRepairs(file, basis.detected);
  if (kept?.tree === basis.tree)
    return { file, notes: first.notes, changes: kept.changes, suiteWarnings: kept.suiteWarnings };
  // A suite that was left out may work on the new tree.
  const repairs =
    kept && !kept.adjustments.withoutSuites ? kept : { adjustments: {}, changes: [], suiteWarnings: [] };
  const found = repairs === kept ? detect(kept.adjustments) : named(first);
  const detected = await withAnswers(found, options.ask);
  const isAnswered = detected.missing.length < found.missing.length;

  const text = hostFileText(detected);
  if (options.dryRun && !options.detect && hasKeptRepairs(file)) {
    const note = 'The host file that was seen to work stays as it is until the next `host add`.';
    return { file, notes: [...detected.notes, note], unwritten: text };
  }
  const notes = [...detected.notes, ...((await isEdited(file)) ? [await backUp(file)] : [])];
  await (kept ? keepRepairs(file, { ...kept, tree: '' }) : forgetRepairs(file));
  await write(file, text, { edited: isAnswered });
  const keep = ({ adjustments, changes, suiteWarnings }: HostRepairs) =>
    keepRepairs(file, { ...basis, adjustments, changes, suiteWarnings });
  const problem = describeProblem(detected, notes, file, text);
  return {
    file,
    notes,
    changes: repairs.changes,
    guesses: { paths: detected.readyPaths, ports: detected.besidePorts },
    ...(problem && { problem: { name, ...problem } }),
    ...(!isAnswered && { detection: { detect, repairs, keep } }),
  };
}

interface HostFileProblem {
  lines: string[];
  /** The host file, if the user must fill in values that could not be worked out. */
  fileToFillIn?: string;
}

/** Words a problem. `nextStep` is what the user should do once the file is filled in. */
export const hostProblemText = (
  { lines, fileToFillIn }: HostFileProblem,
  nextStep = 'run `bugwalk host add` again',
): string =>
  [...lines, ...(fileToFillIn ? [`Fill that in at ${fileToFillIn}, then ${nextStep}.`] : [])].join('\n');

function describeProblem(
  { missing, fatal }: Detected,
  notes: string[],
  file: string,
  text: string,
): HostFileProblem | undefined {
  const faults = fatal.map(({ key, message }) => `${file}:${lineOfKey(text, key) ?? 1}: ${message}.`);
  if (!missing.length)
    return faults.length
      ? { lines: ['Nothing was installed, since this app cannot run as it is.', ...faults] }
      : undefined;
  const questions = missing.map(({ key, question }) => `\n  ${key}: ${question}`).join('');
  return {
    lines: [`Some of this app could not be worked out.${questions}`, ...faults, ...notes],
    fileToFillIn: file,
  };
}

/** Replaces the text that a job began with. If the user has edited the file since, theirs stays and the job ends. */
export async function rewriteFile(
  file: string,
  { from, to, edited }: { from: string; to: string; edited?: boolean },
): Promise<void> {
  if ((await textAt(file)) !== from) {
    await writeAtomic(`${file}.tried`, to);
    throw new InputError(
      `${file} was edited while it was being tried, and stays as you left it. The lab's own version is ${file}.tried. Run \`bugwalk host add\` again.`,
    );
  }
  if (from !== to) await write(file, to, { edited: edited ?? (await isEdited(file)) });
}

async function backUp(file: string): Promise<string> {
  const backup = `${file}.${Date.now()}.bak`;
  await copyFile(file, backup);
  return `The host file as you edited it is now ${backup}`;
}

async function editedFile(file: string, tree: Tree, name?: string): Promise<WorkspaceFile> {
  const host = await hostWithFile(tree, file);
  if (name !== undefined) await write(file, withValues(host.text, { name }), { edited: true });
  const { ready } = parseYaml(Buffer.from(host.text), file, z.object({ ready: z.string().optional() }));
  const paths = readyPathsOf(tree, host.file.dir ?? '.', dataPathsOf(tree));
  return {
    file,
    notes: ['The host file has your edits, so it stays until you have it detected anew.'],
    guesses: ready ? undefined : { paths, ports: [] },
  };
}

/** The file that holds the host file's hash, as long as the lab wrote all of the host file. */
const stampFile = (file: string) => join(dirname(file), '.detected');

async function write(file: string, text: string, { edited }: { edited: boolean }): Promise<void> {
  await writeAtomic(file, text);
  await writeAtomic(stampFile(file), edited ? '' : sha256(text));
}

export const isEdited = async (file: string): Promise<boolean> =>
  existsSync(file) &&
  sha256(await textAt(file)) !== (await readFile(stampFile(file), 'utf8').catch(() => ''));

const textAt = async (file: string) => decodeText(await readLimited(file, LIMITS.yamlBytes));

async function withAnswers(detected: Detected, ask: FileOptions['ask']): Promise<Detected> {
  const draft = { ...detected.draft };
  for (const { key, question } of detected.missing) {
    const answer = (await ask?.(question))?.trim();
    if (answer === undefined) break;
    if (!answer) continue;
    if (key === 'start') draft.start = answer;
    if (key === 'source') draft.source = answer.split(/,?\s+|,(?![^{]*\})/).filter(Boolean);
    if (key === 'suite') draft.suite = { runner: guessRunner(answer), command: answer };
  }
  return { ...detected, draft, missing: detected.missing.filter(({ key }) => draft[key] === undefined) };
}

const guessRunner = (command: string) => (command.includes('playwright') ? 'playwright' : 'junit');

function firstFree(wanted: string, isTaken: (name: string) => boolean): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    if (!isTaken(name)) return name;
  }
}
