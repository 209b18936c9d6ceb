// The files that the screens edit. A write never replaces changes that the editor has not loaded.
import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { chmod, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Editable } from '../../../contract/calls.ts';
import type { Text } from '../../../contract/views.ts';
import { decodeText, InputError, readLimited, sha256, writeAtomic, type Lab } from '../../core/index.ts';
import { findCase, HOST_FILE } from '../../source/index.ts';
import { caseFilePath, CATALOG_IS_READ_ONLY } from './case-files.ts';
import { specFileOfJob } from './designs.ts';
import { listKnownHosts } from './host-list.ts';

const MAX_BYTES = 2 * 1024 * 1024;

/** `locked` says why the file cannot be written. */
async function locate(lab: Lab, what: Editable): Promise<{ file: string; locked?: string }> {
  if ('draft' in what) return { file: join(lab.dir, 'drafts', `${what.draft}.json`) };
  if ('spec' in what) return { file: await specFileOfJob(lab, what.spec) };
  if ('case' in what) {
    const place = await findCase(lab, what.case);
    return {
      file: caseFilePath(place, what.path),
      locked: place.origin === 'catalog' ? CATALOG_IS_READ_ONLY : undefined,
    };
  }
  const host = (await listKnownHosts(lab)).find(({ name }) => name === what.host);
  if (!host) throw new InputError(`There is no host named ${what.host}.`);
  if (host.file) return { file: host.file };
  const locked = host.bundled
    ? 'This host comes with Bugwalk.'
    : "This is the app's own file, and Bugwalk only reads the app's folder. Edit it there.";
  return { file: join(host.dir, HOST_FILE), locked };
}

export async function readEditableFile(lab: Lab, what: Editable): Promise<Text & { file: string }> {
  const { file, locked } = await locate(lab, what);
  if (!existsSync(file)) return { file, text: '', hash: null, locked };
  const bytes = await readLimited(file, MAX_BYTES);
  if (isUtf8(bytes)) return { file, text: bytes.toString(), hash: sha256(bytes), locked };
  return {
    file,
    text: decodeText(bytes),
    hash: sha256(bytes),
    locked: 'This file is not UTF-8. Edit it in your own editor.',
  };
}

/** Writes a file if it still has `seenHash`. Returns its new hash, or null if someone else has changed it. */
export async function writeEditableFile(
  lab: Lab,
  what: Editable,
  text: string,
  seenHash: string | null,
): Promise<string | null> {
  const { file, hash, locked } = await readEditableFile(lab, what);
  if (locked) throw new InputError(locked);
  if (hash !== seenHash) return hash === sha256(text) ? hash : null;
  const before = hash && (await stat(file));
  await writeAtomic(file, text);
  if (before) await chmod(file, before.mode);
  return sha256(text);
}
