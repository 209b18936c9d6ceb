// The workspace's signing key, and who signed an export.
import { basename, dirname, resolve } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import { saveFile, type Store } from '../../core/index.ts';
import {
  EXPORT_FILES,
  fingerprint,
  openExport,
  publicPem,
  reportText,
  signingKey,
  trustedSigners,
  verifyExport,
} from '../../proof/index.ts';

export const ownFingerprint = async (store: Store): Promise<string> =>
  fingerprint(await signingKey(store.dir));

export async function savePublicKey(store: Store, out: string, replace?: boolean): Promise<void> {
  await saveFile(out, String(publicPem(await signingKey(store.dir))), replace);
}

/** Verifies an export, and says what it holds and who signed it. `path` is its folder, or any of its files. */
export async function inspectExport(store: Store, path: string): ReturnType<LabCalls['inspectExport']> {
  const dir = resolve(EXPORT_FILES.some((name) => name === basename(path)) ? dirname(path) : path);
  const verified = await verifyExport(dir);
  if (!verified.ok) return { dir, ok: false, problems: verified.problems };
  const { kase, signer, certificate, trusted, raced } = await openExport(store, dir);
  const knownSigners = [
    { name: 'this workspace', fingerprint: await ownFingerprint(store) },
    ...(await trustedSigners(store)),
  ];
  return {
    dir,
    ok: true,
    signer,
    signerName: knownSigners.find((each) => each.fingerprint === signer)?.name ?? null,
    isOwn: trusted && !raced,
    title: kase.file.title,
    report: reportText(kase),
    certificate,
  };
}
