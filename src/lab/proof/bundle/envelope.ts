import { sign, verify, type KeyObject } from 'node:crypto';
import { dsse } from '@sigstore/core';
import { z } from 'zod';
import { Certificate } from '../../../contract/certificate.ts';
import { Sha256Hex } from '../../../contract/fields.ts';
import { InputError, parseJson, validated } from '../../core/index.ts';
import { AGENT, CERTIFICATE, GRADER, refuseNewerFormat, SIGNER } from './format.ts';
import { fingerprint } from './key.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
const PREDICATE_TYPE = 'urn:bugwalk:certificate';
const MAX_SIGNATURES = 16;

/** The SHA-256 of each bundle: the statement's subjects. */
export type Digests = Record<typeof AGENT | typeof GRADER, string>;

/** Standard or URL-safe base64. Node's decoder skips invalid characters, so the text must survive a round trip. */
const base64 = z
  .string()
  .transform((text) => text.replaceAll('+', '-').replaceAll('/', '_').replace(/==?$/, ''))
  .refine((text) => Buffer.from(text, 'base64url').toString('base64url') === text, { error: 'not base64' })
  .transform((text) => Buffer.from(text, 'base64url'));

const Envelope = z.object({
  payload: base64,
  payloadType: z.literal(PAYLOAD_TYPE),
  signatures: z.array(z.object({ sig: base64 })).max(MAX_SIGNATURES),
});

const Statement = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(z.object({ name: z.string(), digest: z.object({ sha256: Sha256Hex }) })),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: Certificate,
});

/** certificate.json: an in-toto statement in a DSSE envelope. */
export function signCertificate(certificate: Certificate, digests: Digests, key: KeyObject): Buffer {
  const statement = Statement.parse({
    _type: STATEMENT_TYPE,
    subject: Object.entries(digests).map(([name, sha256]) => ({ name, digest: { sha256 } })),
    predicateType: PREDICATE_TYPE,
    predicate: certificate,
  });
  const payload = Buffer.from(JSON.stringify(statement));
  const sig = sign(null, dsse.preAuthEncoding(PAYLOAD_TYPE, payload), key).toString('base64');
  const envelope = {
    payload: payload.toString('base64'),
    payloadType: PAYLOAD_TYPE,
    signatures: [{ keyid: fingerprint(key), sig }],
  };
  return Buffer.from(`${JSON.stringify(envelope, null, 2)}\n`);
}

/** The envelope's payload, if this key signed it. */
export function signedPayload(bytes: Buffer, key: KeyObject): Buffer {
  const { payload, signatures } = validated(parseJson(bytes, CERTIFICATE), CERTIFICATE, Envelope);
  const signed = dsse.preAuthEncoding(PAYLOAD_TYPE, payload);
  if (signatures.some(({ sig }) => verify(null, signed, key, sig))) return payload;
  throw new InputError(
    `${CERTIFICATE} has no valid signature by the key in ${SIGNER}: one of the two was changed or swapped.`,
  );
}

export function readStatement(payload: Buffer): { certificate: Certificate; digests: Digests } {
  const label = `The statement in ${CERTIFICATE}`;
  const data = parseJson(payload, label);
  refuseNewerFormat(z.object({ predicate: z.unknown() }).safeParse(data).data?.predicate, CERTIFICATE);
  const { subject, predicate } = validated(data, label, Statement);
  const [agent, grader] = [AGENT, GRADER].map((name) => subject.find((item) => item.name === name));
  if (!agent || !grader || subject.length !== 2) {
    throw new InputError(`${label} must have exactly two subjects, ${AGENT} and ${GRADER}.`);
  }
  return {
    certificate: predicate,
    digests: { [AGENT]: agent.digest.sha256, [GRADER]: grader.digest.sha256 },
  };
}
