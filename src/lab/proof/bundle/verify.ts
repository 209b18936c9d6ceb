import type { KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Certificate } from '../../../contract/certificate.ts';
import {
  codeOf,
  InputError,
  isFolder,
  LIMITS,
  messageOf,
  readLimited,
  sha256,
  withoutBom,
} from '../../core/index.ts';
import { readArchive } from './archive.ts';
import { releaseIndependentFindings } from './audit.ts';
import { contentsFromBundles } from './bundles.ts';
import { certifiedChecks } from './certificate.ts';
import { treeIdsOf, type ExportContents } from './contents.ts';
import { readStatement, signedPayload } from './envelope.ts';
import {
  AGENT,
  CERTIFICATE,
  CERTIFICATE_PAGE,
  GRADER,
  SIGNER,
  SUMMED,
  SUMS,
  type ExportFile,
} from './format.ts';
import { fingerprint, parsePublicKey, publicPem } from './key.ts';
import { impossibleSuiteClaims } from './suite-claims.ts';

export type Verification =
  | { ok: true; signer: string; certificate: Certificate; contents: ExportContents }
  /** `signer` is null unless the certificate's signature holds. */
  | { ok: false; signer: string | null; problems: string[] };

const MAX_BYTES: Record<ExportFile, number> = {
  [AGENT]: LIMITS.treeBytes,
  [GRADER]: LIMITS.treeBytes,
  [CERTIFICATE]: LIMITS.reportBytes,
  [CERTIFICATE_PAGE]: LIMITS.reportBytes,
  [SIGNER]: LIMITS.yamlBytes,
  [SUMS]: LIMITS.yamlBytes,
};

/** Checks an export and returns its contents. It reads each file once, writes nothing and runs nothing. */
export async function verifyExport(dir: string, trustedKeyFile?: string): Promise<Verification> {
  if (!(await isFolder(dir))) {
    const why = existsSync(dir) ? 'is not a folder' : 'does not exist';
    throw new InputError(`${dir} ${why}. Give the folder that \`bugwalk export\` wrote.`);
  }
  const trusted = trustedKeyFile === undefined ? undefined : await trustedSigner(trustedKeyFile);

  const problems: string[] = [];
  const files = new Map<ExportFile, Buffer>();
  const digests = new Map<string, string>();
  for (const name of [...SUMMED, SUMS] as const) {
    try {
      const bytes = await read(join(dir, name), MAX_BYTES[name]);
      files.set(name, bytes);
      digests.set(name, sha256(bytes));
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  const [agent, grader, envelope, , pem] = SUMMED.map((name) => files.get(name));
  const sums = files.get(SUMS);
  if (sums) problems.push(...sumProblems(sums, digests));
  if (!envelope || !pem) return { ok: false, signer: null, problems };

  let signer: string | null = null;
  try {
    const key = signerKey(pem);
    const payload = signedPayload(envelope, key);
    signer = fingerprint(key);
    if (trusted && trusted !== signer) {
      problems.push(`${SIGNER} is not the trusted key: ${signer} signed this export, not ${trusted}.`);
    }
    const { certificate, digests: signed } = readStatement(payload);
    for (const [name, digest] of Object.entries({ ...signed, [CERTIFICATE_PAGE]: certificate.page.sha256 })) {
      if (!digests.has(name) || digests.get(name) === digest) continue;
      problems.push(`${name} is not the file that ${CERTIFICATE} signs: it was changed or swapped.`);
    }
    if (problems.length > 0 || !agent || !grader) return { ok: false, signer, problems };

    const agentFiles = await readArchive(agent, AGENT);
    const contents = contentsFromBundles(agentFiles, await readArchive(grader, GRADER));
    const findings = [
      ...releaseIndependentFindings(agentFiles, contents).map(
        (finding) => `${AGENT} fails the audit: ${finding}`,
      ),
      ...disagreements(certificate, contents),
      ...(await impossibleSuiteClaims(certificate, contents)).map((claim) => `${CERTIFICATE} ${claim}.`),
    ];
    if (findings.length > 0) return { ok: false, signer, problems: findings };
    return { ok: true, signer, certificate, contents };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ok: false, signer, problems: [...problems, error.message] };
  }
}

const read = (path: string, limit: number): Promise<Buffer> =>
  readLimited(path, limit).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    throw new InputError(`${path} cannot be read (${codeOf(error) ?? messageOf(error)}).`);
  });

async function trustedSigner(path: string): Promise<string> {
  const key = parsePublicKey(withoutBom(await read(path, LIMITS.yamlBytes)));
  if (key) return fingerprint(key);
  throw new InputError(`${path} is not a key in PEM form. Give the ${SIGNER} that the signer sent you.`);
}

/** No signature covers signer.pub, so it must hold the key and nothing else. */
function signerKey(pem: Buffer): KeyObject {
  const key = parsePublicKey(pem);
  if (key?.asymmetricKeyType === 'ed25519' && publicPem(key).equals(pem)) return key;
  throw new InputError(`${SIGNER} was changed: it must hold one Ed25519 public key as PEM and nothing else.`);
}

function sumProblems(sums: Buffer, digests: Map<string, string>): string[] {
  const lines = sums
    .toString()
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => /^([0-9a-f]{64}) [ *](.+)$/.exec(line));
  const listed = new Map(lines.map((line) => [line?.[2], line?.[1]]));
  if (lines.length !== SUMMED.length || !SUMMED.every((name) => listed.has(name))) {
    return [`${SUMS} was changed: it must have one line for each of the other five files, and no more.`];
  }
  return SUMMED.filter((name) => digests.has(name) && digests.get(name) !== listed.get(name)).map(
    (name) => `${name} does not match its line in ${SUMS}.`,
  );
}

/** What the certificate says of the bundles must be what they hold. */
function disagreements(certificate: Certificate, contents: ExportContents): string[] {
  const counts = (passed: number, setAside: unknown[]) => [passed, setAside.length];
  const claims = {
    'tree ids': [certificate.trees, treeIdsOf(contents)],
    "host's name": [certificate.host, contents.hostFile.name],
    checks: [certificate.checks, certifiedChecks(contents)],
    baseline: [
      counts(certificate.baseline.passed, certificate.baseline.setAside),
      counts(contents.baseline.passed.length, contents.baseline.setAside),
    ],
  };
  return Object.entries(claims)
    .filter(([, [said, held]]) => !isDeepStrictEqual(said, held))
    .map(([what]) => `${CERTIFICATE} and ${GRADER} disagree on the ${what}.`);
}
