import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { z } from 'zod';
import { text } from '../../../contract/fields.ts';
import type { CaseSummary } from '../../../contract/views.ts';
import {
  InputError,
  isFolder,
  LIMITS,
  packagePath,
  parseYaml,
  readLimited,
  type Store,
} from '../../core/index.ts';
import { HOST_FILE, hostOf, type Host } from '../host/host.ts';
import { findHost, unknownHostInFile } from '../host/registry.ts';
import { CASE_FILE } from './case.ts';
import { readCaseHeading, saveHeadings } from './headings.ts';

/** Where a case is. */
export type CasePlace = Pick<CaseSummary, 'name' | 'dir' | 'origin'>;

/** Beside an imported case's folder: the host that came with it. */
export const IMPORTED_HOST = 'host.json';
const ImportedHost = z.object({ text: z.string(), snapshot: z.string(), signer: z.string() });

/** Beside an imported case's folder: the export that it came from. */
export const importedExport = (caseDir: string): string => join(dirname(caseDir), 'export');

export const importsDir = (store: Store): string => join(store.dir, 'imports');

/** The catalog, then every case that this workspace has seen and that is still there. */
export async function knownCases(store: Store): Promise<CasePlace[]> {
  const catalog = (await readdir(packagePath('cases'))).sort().map((name) => packagePath('cases', name));
  const seen = await store.db.query<{ dir: string }>('SELECT dir FROM cases ORDER BY dir');
  return [...new Set([...catalog, ...seen.map(({ dir }) => dir)])]
    .filter((dir) => existsSync(join(dir, CASE_FILE)))
    .map((dir) => casePlace(store, dir));
}

export async function rememberCase(store: Store, dir: string): Promise<void> {
  await store.db.query('INSERT OR IGNORE INTO cases VALUES (?)', dir);
  await saveHeadings(store, [readCaseHeading(dir)]);
}

/** Takes a case off the list. Its folder and its verdicts stay. */
export async function forgetCase({ db }: Store, dir: string): Promise<void> {
  await db.query('DELETE FROM cases WHERE dir = ?', dir);
}

/** A case by its folder, its case.yaml or its name. */
export async function findCase(store: Store, reference: string): Promise<CasePlace> {
  const folder = basename(reference) === CASE_FILE ? dirname(reference) : reference;
  if (existsSync(join(folder, CASE_FILE))) return casePlace(store, await realpath(folder));

  const named = (await knownCases(store)).filter(({ name }) => name.normalize() === reference.normalize());
  const [only, another] = named;
  if (only && !another) return only;
  if (only)
    throw new InputError(
      `Several cases are named ${reference}. Give one's folder:${named.map(({ dir }) => `\n  ${dir}`).join('')}`,
    );
  throw new InputError(
    (await isFolder(folder))
      ? `${folder} has no ${CASE_FILE}. Give a case's folder, or start one with \`bugwalk new <host>\`.`
      : `There is no case or folder named ${reference}. \`bugwalk catalog\` lists the cases.`,
  );
}

export function casePlace(store: Store, dir: string): CasePlace {
  const inside = (parent: string) => dir.startsWith(parent + sep);
  // An imported case stays untrusted when it is opened from another workspace.
  const imported =
    inside(importsDir(store)) ||
    (basename(dirname(dirname(dir))) === 'imports' && existsSync(join(dir, '..', IMPORTED_HOST)));
  return {
    name: basename(dir),
    dir,
    origin: imported ? 'imported' : inside(packagePath('cases')) ? 'catalog' : 'own',
  };
}

/** A catalog case may be on an app that is not bundled. */
export class HostNotAdded extends InputError {}

/** The host that a case names. The rest of its case.yaml may still be a draft. */
export async function hostOfCase(store: Store, { dir, origin }: CasePlace): Promise<Host> {
  if (origin === 'imported') return importedHost(store, dir);
  const path = join(dir, CASE_FILE);
  const bytes = await readLimited(path, LIMITS.yamlBytes);
  const { host: reference } = parseYaml(bytes, path, z.object({ host: text }));
  const host = await findHost(store, reference, dir);
  if (host) return host;
  if (origin === 'catalog')
    throw new HostNotAdded(
      `${basename(dir)} runs on your own clone of ${reference}. Add it: bugwalk host add <folder> --name ${reference}`,
    );
  throw await unknownHostInFile(store, reference, path, bytes);
}

async function importedHost(store: Store, dir: string): Promise<Host> {
  try {
    const kept = ImportedHost.parse(JSON.parse(await readFile(join(dir, '..', IMPORTED_HOST), 'utf8')));
    return hostOf(await store.blobs.getTree(kept.snapshot), Buffer.from(kept.text), HOST_FILE);
  } catch {
    throw new InputError(
      `This workspace lacks the host that came with ${dir}. Run \`bugwalk import\` on ${importedExport(dir)}.`,
    );
  }
}
