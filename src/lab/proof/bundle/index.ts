export { packArchive, readArchive } from './archive.ts';
export { auditAgentBundle, AuditError } from './audit.ts';
export { agentTree, contentsOf } from './bundles.ts';
export { certify, type CertificateBody, type Origin, type QualifiedJob } from './certificate.ts';
export { reportOf, type AgentContents, type ExportContents } from './contents.ts';
export type { Digests } from './envelope.ts';
export { AGENT, EXPORT_FILES, GRADER, type ExportFile } from './format.ts';
export { EXACT_BYTES } from './hand-in.ts';
export { fingerprint, publicPem, signingKey } from './key.ts';
export { isExport, markForeign, openExport, type OpenExport } from './open.ts';
export {
  baselinePart,
  circumstances,
  digestsPart,
  facts,
  tag,
  type Markup,
  type MarkupPart,
} from './page.ts';
export { checkFolder, placeFiles } from './place.ts';
export { block, runningGuide, runningSteps } from './running.ts';
export { forgetSigner, trustedSigners, trustSigner } from './signers.ts';
export { verifyExport } from './verify.ts';
export { WEAK_PROBES } from './weak-probes.ts';
export { writeExport } from './write.ts';
