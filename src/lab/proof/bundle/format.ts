import { z } from 'zod';
import { NEWEST_EXPORT_FORMAT } from '../../../contract/certificate.ts';
import { InputError } from '../../core/index.ts';

export const AGENT = 'agent.tar.gz';
export const GRADER = 'grader.tar.gz';
export const CERTIFICATE = 'certificate.json';
export const CERTIFICATE_PAGE = 'certificate.html';
export const SIGNER = 'signer.pub';
export const SUMS = 'SHA256SUMS';

/** The files that SHA256SUMS lists. */
export const SUMMED = [AGENT, GRADER, CERTIFICATE, CERTIFICATE_PAGE, SIGNER] as const;
export const EXPORT_FILES = [...SUMMED, SUMS] as const;
export type ExportFile = (typeof EXPORT_FILES)[number];

export function refuseNewerFormat(data: unknown, label: string): void {
  const format = z.object({ format: z.number() }).safeParse(data).data?.format ?? NEWEST_EXPORT_FORMAT;
  if (format <= NEWEST_EXPORT_FORMAT) return;
  throw new InputError(
    `${label} has export format ${format}, and this Bugwalk reads formats up to ${NEWEST_EXPORT_FORMAT}. Install a newer Bugwalk.`,
  );
}
