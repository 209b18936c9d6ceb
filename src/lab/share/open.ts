import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Certificate } from '../../contract/certificate.ts';
import { InputError } from '../base/errors.ts';
import { writeAtomic } from '../base/files.ts';
import { keyOf } from '../base/hash.ts';
import type { Contents } from '../bundle/contents.ts';
import { EXPORT_FILES } from '../bundle/format.ts';
import { fingerprint, signingKey } from '../bundle/key.ts';
import { verifyExport } from '../bundle/verify.ts';
import { caseOf, type Case } from '../case/case.ts';
import { holdsModelsCode } from '../case/models-code.ts';
import { HOST_FILE, hostOf, type Host } from '../host/host.ts';
import type { Store } from '../store/store.ts';

/** A verified export, as a host and a case. */
export interface OpenExport {
  host: Host;
  kase: Case;
  contents: Contents;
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
