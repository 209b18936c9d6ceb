import type { KeyObject } from 'node:crypto';
import { join, resolve } from 'node:path';
import { sha256 } from '../../core/index.ts';
import { packArchive, readArchive } from './archive.ts';
import { auditAgentBundle } from './audit.ts';
import { agentTree, contentsFromBundles, graderTree } from './bundles.ts';
import { certify, type QualifiedJob } from './certificate.ts';
import type { ExportContents } from './contents.ts';
import { signCertificate } from './envelope.ts';
import {
  AGENT,
  CERTIFICATE,
  CERTIFICATE_PAGE,
  EXPORT_FILES,
  GRADER,
  SIGNER,
  SUMMED,
  SUMS,
} from './format.ts';
import { fingerprint, publicPem } from './key.ts';
import { renderPage } from './page.ts';
import { placeFiles } from './place.ts';

/** Packs, audits, signs and writes an export. The caller must have checked that the job qualified these very contents. */
export async function writeExport(
  out: string,
  contents: ExportContents,
  record: QualifiedJob,
  key: KeyObject,
  replace = false,
): Promise<{ files: string[]; signer: string; warnings: string[]; caveats: string[] }> {
  const evidence = certify(contents, record);
  const agent = await packArchive(agentTree(contents));
  const grader = await packArchive(graderTree(contents));

  // The packed bytes are read back as verify will read them, so that nothing is signed which it would refuse.
  const agentFiles = await readArchive(agent, AGENT);
  const warnings = auditAgentBundle(agentFiles, contents);
  contentsFromBundles(agentFiles, await readArchive(grader, GRADER));

  const signer = fingerprint(key);
  const digests = { [AGENT]: sha256(agent), [GRADER]: sha256(grader) };
  const page = Buffer.from(renderPage(evidence, digests, signer));
  const files = {
    [AGENT]: agent,
    [GRADER]: grader,
    [CERTIFICATE]: signCertificate({ ...evidence, page: { sha256: sha256(page) } }, digests, key),
    [CERTIFICATE_PAGE]: page,
    [SIGNER]: publicPem(key),
  };
  const sums = SUMMED.map((name) => `${sha256(files[name])}  ${name}\n`).join('');

  const dir = resolve(out);
  const same = replace ? undefined : { buggy: evidence.trees.buggy, key };
  await placeFiles(dir, { ...files, [SUMS]: Buffer.from(sums) }, same);
  return { files: EXPORT_FILES.map((name) => join(dir, name)), signer, warnings, caveats: evidence.caveats };
}
