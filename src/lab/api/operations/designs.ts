import { dirname, resolve } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import type { Design } from '../../../contract/evidence.ts';
import { acceptSpec, design, type DesignOptions } from '../../authoring/index.ts';
import { InputError, readJob, type Lab, type Store } from '../../core/index.ts';
import { cleanPasted, findHost, Redactor } from '../../source/index.ts';

/** Designs ideas for a topic. The user's own `reports` are cleaned, and their secrets replaced, before a model sees them. */
export async function designFromReports(
  lab: Lab,
  topic: string,
  { reports = [], ...options }: DesignOptions,
): Promise<Design> {
  const redacted = reports.map((report) => ({
    ...report,
    text: new Redactor().redact(cleanPasted(report.text, 'The report')),
  }));
  return design(lab, topic, { ...options, reports: redacted });
}

/** The file that a `spec` job wrote. */
export async function specFileOfJob(store: Store, job: string): Promise<string> {
  const { kind, subject } = await readJob(store, job);
  if (kind !== 'spec') throw new InputError(`The job ${job} wrote no spec.`);
  return subject;
}

/** Accepts the spec that a job wrote. A relative host is made absolute, since a race copies the spec to another folder. */
export async function acceptSpecOfJob(lab: Lab, job: string): ReturnType<LabCalls['acceptSpec']> {
  const file = await specFileOfJob(lab, job);
  const spec = await acceptSpec(lab, file);
  const isName = (await findHost(lab, spec.host, dirname(file)))?.file.name === spec.host;
  return { ...spec, host: isName ? spec.host : resolve(dirname(file), spec.host) };
}
