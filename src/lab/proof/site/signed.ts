import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, sha256, treeId } from '../../core/index.ts';
import { importedExport } from '../../source/index.ts';
import { AGENT, GRADER, verifyExport, type CertificateBody, type Digests } from '../bundle/index.ts';
import type { CurrentCase } from '../export/index.ts';

export interface SignatureSummary {
  signer: string;
  digests: Digests;
}

/** The certificate that an imported case came with, verified anew. Undefined if the case has changed since. */
export async function signedCertificate({
  dir,
  kase,
  host,
}: CurrentCase): Promise<{ evidence: CertificateBody; signature: SignatureSummary } | undefined> {
  const folder = importedExport(dir);
  const verified = await verifyExport(folder);
  if (!verified.ok) {
    throw new InputError(
      `The export that ${dir} came with no longer verifies. Import it again. ${verified.problems.join(' ')}`,
    );
  }
  const { certificate, signer, contents } = verified;
  const { trees } = certificate;
  if (trees.case !== kase.id || trees.clean !== treeId(host.tree) || contents.hostText !== host.text)
    return undefined;
  const digest = async (name: string) => sha256(await readFile(join(folder, name)));
  const digests = { [AGENT]: await digest(AGENT), [GRADER]: await digest(GRADER) };
  return { evidence: certificate, signature: { signer, digests } };
}
