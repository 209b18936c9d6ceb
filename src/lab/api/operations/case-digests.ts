// What the catalog needs from each case's files. A case can have megabytes, so it is read again only once it has changed.
import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { keyOf, VERSION, writeAtomic, type Store } from '../../core/index.ts';
import { gradedFilesId } from '../../proof/index.ts';
import { isCaseFilePath, ModelSigns, modelSignsOf, type Case } from '../../source/index.ts';

const CaseDigest = z.object({
  id: z.string(),
  gradedFilesId: z.string(),
  title: z.string(),
  host: z.string(),
  kind: z.string().nullable(),
  modelSigns: ModelSigns,
});
export type CaseDigest = z.infer<typeof CaseDigest>;

export const digestOf = (kase: Case): CaseDigest => ({
  id: kase.id,
  gradedFilesId: gradedFilesId(kase.files),
  title: kase.file.title,
  host: kase.file.host,
  kind: kase.file.kind ?? null,
  modelSigns: modelSignsOf(kase),
});

/** Changes whenever a file of the case is added, removed or written. */
export function caseStamp(dir: string): string | undefined {
  const stamps = (prefix: string): unknown[] =>
    readdirSync(`${dir}/${prefix}`, { withFileTypes: true }).flatMap((entry) => {
      const path = prefix + entry.name;
      if (!isCaseFilePath(path) && entry.name !== '.gitignore') return [];
      if (entry.isDirectory()) return stamps(`${path}/`);
      const { ino, size, ctimeMs } = statSync(`${dir}/${path}`);
      return [path, ino, size, ctimeMs];
    });
  try {
    return keyOf(stamps(''));
  } catch {
    return undefined;
  }
}

/** Digests by the stamp of their case's files. */
export type CaseDigests = Map<string, CaseDigest>;

const DigestsFile = z.object({
  version: z.literal(VERSION),
  digests: z.array(z.tuple([z.string(), CaseDigest])),
});
const digestsFile = ({ dir }: Store) => join(dir, 'cache', 'cases.json');

/** A file that is missing, damaged or from another release counts as empty. */
export const loadDigests = (store: Store): Promise<CaseDigests> =>
  readFile(digestsFile(store), 'utf8')
    .then((text) => new Map(DigestsFile.parse(JSON.parse(text)).digests))
    .catch(() => new Map());

/** A full disk must not stop the listing, so a failure is ignored. */
export const saveDigests = (store: Store, digests: CaseDigests): Promise<void> =>
  writeAtomic(digestsFile(store), JSON.stringify({ version: VERSION, digests: [...digests] })).catch(
    () => undefined,
  );
