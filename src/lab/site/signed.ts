import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { sha256 } from '../base/hash.ts';
import type { Evidence } from '../bundle/certificate.ts';
import type { Digests } from '../bundle/envelope.ts';
import { AGENT, GRADER } from '../bundle/format.ts';
import { verifyExport } from '../bundle/verify.ts';
import { importedExport } from '../case/library.ts';
import type { Present } from '../share/export.ts';
import { treeId } from '../tree/tree.ts';

export interface Signature {
  signer: string;
  digests: Digests;
}

/** The certificate that an imported case came with, verified anew. Nothing, if the case has changed since. */
export async function signedCertificate({
  dir,
  kase,
  host,
}: Present): Promise<{ evidence: Evidence; signature: Signature } | undefined> {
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
