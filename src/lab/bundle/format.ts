import { z } from 'zod';
import { EXPORT_FORMAT } from '../../contract/certificate.ts';
import { InputError } from '../base/errors.ts';
import { someOf } from '../base/text.ts';

export const AGENT = 'agent.tar.gz';
export const GRADER = 'grader.tar.gz';
export const CERTIFICATE = 'certificate.json';
export const PAGE = 'certificate.html';
export const SIGNER = 'signer.pub';
export const SUMS = 'SHA256SUMS';

/** The files that SHA256SUMS lists. */
export const SUMMED = [AGENT, GRADER, CERTIFICATE, PAGE, SIGNER] as const;
export const EXPORT_FILES = [...SUMMED, SUMS] as const;
export type ExportFile = (typeof EXPORT_FILES)[number];

export function parseJson(bytes: Buffer, label: string): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw new InputError(`${label} is not JSON.`);
  }
}

export function checked<T>(data: unknown, label: string, schema: z.ZodType<T>): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${quoted(path.join('.'))} (${message})`);
  throw new InputError(`${label} is malformed at ${someOf(faults)}.`);
}

export function refuseNewerFormat(data: unknown, label: string): void {
  const format = z.object({ format: z.number() }).safeParse(data).data?.format ?? EXPORT_FORMAT;
  if (format <= EXPORT_FORMAT) return;
  throw new InputError(
    `${label} has export format ${format}, and this Bugwalk reads format ${EXPORT_FORMAT}. Install a newer Bugwalk.`,
  );
}

/** Someone else's text, short and with no control characters, for a message. */
export const quoted = (text: string): string =>
  JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
