import { existsSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { HostFile } from '../../contract/host.ts';
import { InputError } from '../base/errors.ts';
import { writeAtomic } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { decodeText } from '../base/text.ts';
import { parseYaml } from '../base/yaml.ts';
import { detectHost, hostFileText, withValues, type Detected } from '../detect/detect.ts';
import { dataPathsOf, readyPathsOf } from '../detect/routes.ts';
import { HOST_FILE } from '../host/host.ts';
import { hostWithFile, listHosts, recordHost } from '../host/registry.ts';
import type { Store } from '../store/store.ts';
import { readLimited } from '../tree/folder.ts';
import { LIMITS } from '../tree/limits.ts';
import type { Tree } from '../tree/tree.ts';

export interface FileOptions {
  /** For a host file that the lab writes. */
  name?: string;
  /** Works the host file out anew, although the user has edited it. */
  detect?: boolean;
  /** Asks the user for what could not be worked out. */
  ask?: (question: string) => Promise<string | undefined>;
}

export interface WorkspaceFile {
  file: string;
  notes: string[];
  /** Candidates for `ready`, while the file gives none. */
  readyPaths?: string[];
}

/** The host file of an app that has none of its own. It follows the app until the user edits it. */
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

  const found = detectHost(tree, basename(dir));
  const detected = await withAnswers(found, options.ask);
  const isTaken = (name: string) => records.some((record) => record.name === name);
  const name = options.name ?? known?.name ?? firstFree(detected.draft.name as string, isTaken);
  // A host keeps its file when it is renamed, so the name's own place may be another host's.
  const placeOf = (folder: string) => join(store.dir, 'hosts', folder, HOST_FILE);
  const file = known?.file ?? placeOf(firstFree(name, (folder) => existsSync(placeOf(folder))));
  const notes = [...detected.notes];
  if (await isEdited(file)) {
    const backup = `${file}.${Date.now()}.bak`;
    await copyFile(file, backup);
    notes.push(`The host file as you edited it is now ${backup}`);
  }
  const text = hostFileText({ ...detected, draft: { ...detected.draft, name } });
  await write(file, text, { edited: detected.missing.length < found.missing.length });
  if (!detected.missing.length) return { file, notes, readyPaths: detected.readyPaths };

  await recordHost(store, { name, dir, file }, tree);
  const questions = detected.missing.map(({ key, question }) => `\n  ${key}: ${question}`).join('');
  throw new InputError(
    [
      `Some of this app could not be worked out.${questions}`,
      ...notes,
      `Fill that in at ${file}, then run \`bugwalk host add\` again.`,
    ].join('\n'),
  );
}

/** Adds what only the running app could show. */
export async function completeFile(file: string, found: { ready: string; port?: number }): Promise<void> {
  await write(file, withValues(await textAt(file), found), { edited: await isEdited(file) });
}

async function editedFile(file: string, tree: Tree, name?: string): Promise<WorkspaceFile> {
  const host = await hostWithFile(tree, file);
  if (name !== undefined) await write(file, withValues(host.text, { name }), { edited: true });
  const { ready } = parseYaml(Buffer.from(host.text), file, z.object({ ready: z.string().optional() }));
  return {
    file,
    notes: ['The host file has your edits, so it stays until you have it detected anew.'],
    readyPaths: ready ? undefined : readyPathsOf(tree, host.file.dir ?? '.', dataPathsOf(tree)),
  };
}

/** Holds the hash of the host file beside it, as long as all of that is the lab's work. */
const stampOf = (file: string) => join(dirname(file), '.detected');

async function write(file: string, text: string, { edited }: { edited: boolean }): Promise<void> {
  await writeAtomic(file, text);
  await writeAtomic(stampOf(file), edited ? '' : sha256(text));
}

const isEdited = async (file: string): Promise<boolean> =>
  existsSync(file) && sha256(await textAt(file)) !== (await readFile(stampOf(file), 'utf8').catch(() => ''));

const textAt = async (file: string) => decodeText(await readLimited(file, LIMITS.yamlBytes));

async function withAnswers(detected: Detected, ask: FileOptions['ask']): Promise<Detected> {
  const draft = { ...detected.draft };
  for (const { key, question } of detected.missing) {
    const answer = (await ask?.(question))?.trim();
    if (answer === undefined) break;
    if (!answer) continue;
    if (key === 'start') draft.start = answer;
    if (key === 'source') draft.source = answer.split(/,?\s+|,(?![^{]*\})/).filter(Boolean);
    if (key === 'suite') draft.suite = { runner: runnerOf(answer), command: answer };
  }
  return { ...detected, draft, missing: detected.missing.filter(({ key }) => draft[key] === undefined) };
}

const runnerOf = (command: string) => (command.includes('playwright') ? 'playwright' : 'junit');

function firstFree(wanted: string, isTaken: (name: string) => boolean): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    if (!isTaken(name)) return name;
  }
}
