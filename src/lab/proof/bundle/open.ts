import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Certificate } from '../../../contract/certificate.ts';
import { InputError, keyOf, writeAtomic, type Store } from '../../core/index.ts';
import { caseOf, holdsModelsCode, HOST_FILE, hostOf, type Case, type Host } from '../../source/index.ts';
import type { ExportContents } from './contents.ts';
import { EXPORT_FILES } from './format.ts';
import { fingerprint, signingKey } from './key.ts';
import { verifyExport } from './verify.ts';

/** A verified export, as a host and a case. */
export interface OpenExport {
  host: Host;
  kase: Case;
  contents: ExportContents;
  certificate: Certificate;
  signer: string;
  /** Whether this workspace signed it, and not for an imported case. Anything else is someone else's code. */
  trusted: boolean;
  /** Whether the case holds a model's code. */
  raced: boolean;
}

export const isExport = (dir: string): boolean => EXPORT_FILES.some((name) => existsSync(join(dir, name)));

const foreignMark = (store: Store, kase: Case, host: Host) =>
  join(store.dir, 'keys', 'foreign', keyOf(kase.id, host.id));

/** Signing an imported case does not make it this workspace's own code. */
export const markForeign = (store: Store, kase: Case, host: Host): Promise<void> =>
  writeAtomic(foreignMark(store, kase, host), '');

export async function openExport(store: Store, dir: string, keyFile?: string): Promise<OpenExport> {
  const verified = await verifyExport(dir, keyFile);
  if (!verified.ok) {
    throw new InputError(
      [`${dir} does not verify, so it is not used. Get the export again.`, ...verified.problems].join('\n- '),
    );
  }
  const { contents, certificate, signer } = verified;
  const host = hostOf(contents.clean, Buffer.from(contents.hostText), HOST_FILE);
  const kase = caseOf(contents.caseFiles, 'case');
  const trusted =
    signer === fingerprint(await signingKey(store.dir)) && !existsSync(foreignMark(store, kase, host));
  const raced = !!certificate.race || (await holdsModelsCode(store, dir, kase));
  return { host, kase, contents, certificate, signer, trusted, raced };
}
