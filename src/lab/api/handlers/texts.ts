// The files that the screens edit. A write never replaces bytes that the editor has not seen.
import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { chmod, stat } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Editable, LabCalls } from '../../../contract/calls.ts';
import type { Text } from '../../../contract/views.ts';
import { decodeText, InputError, readLimited, sha256, writeAtomic, type Lab } from '../../core/index.ts';
import { findCase, HOST_FILE } from '../../source/index.ts';
import { CATALOG_IS_FIXED, pathIn } from './authoring.ts';
import { specFileOf } from './evidence.ts';
import { allHosts } from './hosts.ts';

const MOST_BYTES = 2 * 1024 * 1024;

async function locate(lab: Lab, what: Editable): Promise<{ file: string; locked?: string }> {
  if ('draft' in what) return { file: join(lab.dir, 'drafts', `${what.draft}.json`) };
  if ('spec' in what) return { file: await specFileOf(lab, what.spec) };
  if ('case' in what) {
    const place = await findCase(lab, what.case);
    return {
      file: pathIn(place, what.path),
      locked: place.origin === 'catalog' ? CATALOG_IS_FIXED : undefined,
    };
  }
  const host = (await allHosts(lab)).find(({ name }) => name === what.host);
  if (!host) throw new InputError(`There is no host named ${what.host}.`);
  if (host.file) return { file: host.file };
  const locked = host.bundled
    ? 'This host comes with Bugwalk.'
    : "This is the app's own file, and Bugwalk only reads the app's folder. Edit it there.";
  return { file: join(host.dir, HOST_FILE), locked };
}

async function read(lab: Lab, what: Editable): Promise<Text & { file: string }> {
  const { file, locked } = await locate(lab, what);
  if (!existsSync(file)) return { file, text: '', hash: null, locked };
  const bytes = await readLimited(file, MOST_BYTES);
  if (isUtf8(bytes)) return { file, text: bytes.toString(), hash: sha256(bytes), locked };
  return {
    file,
    text: decodeText(bytes),
    hash: sha256(bytes),
    locked: 'This file is not UTF-8. Edit it in your own editor.',
  };
}

export function textCalls(lab: Lab) {
  const inTurn = pLimit(1);
  return {
    readText: (what) => inTurn(() => read(lab, what)),
    writeText: (what, text, seen) =>
      inTurn(async () => {
        const { file, hash, locked } = await read(lab, what);
        if (locked) throw new InputError(locked);
        if (hash !== seen) return hash === sha256(text) ? hash : null;
        const before = hash && (await stat(file));
        await writeAtomic(file, text);
        if (before) await chmod(file, before.mode);
        return sha256(text);
      }),
  } satisfies Partial<LabCalls>;
}
