import { dirname, join, resolve } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import {
  acceptSpec,
  design,
  draftSpec,
  harvest,
  reproduce,
  resumeReproduction,
  writeCaseReport,
} from '../../authoring/index.ts';
import { InputError, readJob, type Lab } from '../../core/index.ts';
import { cleanPasted, findHost, Redactor, stemFor } from '../../source/index.ts';
import { started } from './jobs.ts';

export async function specFileOf(lab: Lab, job: string): Promise<string> {
  const { kind, subject } = await readJob(lab, job);
  if (kind !== 'spec') throw new InputError(`The job ${job} wrote no spec.`);
  return subject;
}

export const evidenceCalls = (lab: Lab) =>
  ({
    startDesign({ topic, report: pasted, ...options }) {
      const text = pasted.trim() && new Redactor().redact(cleanPasted(pasted, 'The report'));
      const reports = text ? [{ title: 'A pasted report', text }] : [];
      return started((onStart) => design(lab, topic, { ...options, reports, onStart }));
    },
    startSpec: ({ design: from, ...options }) =>
      started((onStart) => draftSpec(lab, from, { ...options, folder: join(lab.dir, 'specs'), onStart })),

    async acceptSpec(job) {
      const file = await specFileOf(lab, job);
      const spec = await acceptSpec(lab, file);
      // The race writes its own copy, in another folder.
      const isName = (await findHost(lab, spec.host, dirname(file)))?.file.name === spec.host;
      return { ...spec, host: isName ? spec.host : resolve(dirname(file), spec.host) };
    },

    startHarvest: (folder) => started((onStart) => harvest(lab, folder, { onStart })),
    startReport: ({ case: dir, ...options }) =>
      started((onStart) => writeCaseReport(lab, dir, { ...options, onStart })),
    // The folder is not named after the report, which has not been redacted yet.
    startReproduction: ({ report: pasted, ...options }) =>
      started((onStart) =>
        reproduce(lab, pasted, { ...options, stem: stemFor(lab, 'reported bug'), onStart }),
      ),
    resumeReproduction: ({ case: dir, fix }) =>
      started((onStart) => resumeReproduction(lab, dir, { fix, onStart })),
  }) satisfies Partial<LabCalls>;
