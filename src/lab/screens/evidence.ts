import { dirname, join, resolve } from 'node:path';
import type { LabCalls } from '../../contract/calls.ts';
import { InputError } from '../base/errors.ts';
import { design } from '../design/ideas.ts';
import { acceptSpec, draftSpec } from '../design/spec.ts';
import { harvest } from '../harvest/harvest.ts';
import { findHost } from '../host/registry.ts';
import type { Lab } from '../job/job.ts';
import { report } from '../report/report.ts';
import { checked } from '../reproduce/pasted.ts';
import { Redactor } from '../reproduce/redact.ts';
import { reproduce } from '../reproduce/reproduce.ts';
import { resume } from '../reproduce/resume.ts';
import { readJob } from '../store/journal.ts';
import { stemFor } from '../case/folders.ts';
import { started } from './jobs.ts';

export async function specFileOf(lab: Lab, job: string): Promise<string> {
  const { kind, subject } = await readJob(lab, job);
  if (kind !== 'spec') throw new InputError(`The job ${job} wrote no spec.`);
  return subject;
}

export const evidenceCalls = (lab: Lab) =>
  ({
    startDesign({ topic, report: pasted, ...options }) {
      const text = pasted.trim() && new Redactor().redact(checked(pasted, 'The report'));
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
      started((onStart) => report(lab, dir, { ...options, onStart })),
    // The folder is not named after the report, which has not been redacted yet.
    startReproduction: ({ report: pasted, ...options }) =>
      started((onStart) =>
        reproduce(lab, pasted, { ...options, stem: stemFor(lab, 'reported bug'), onStart }),
      ),
    resumeReproduction: ({ case: dir, fix }) => started((onStart) => resume(lab, dir, { fix, onStart })),
  }) satisfies Partial<LabCalls>;
