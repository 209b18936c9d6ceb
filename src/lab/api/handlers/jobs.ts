import type { LabCalls } from '../../../contract/calls.ts';
import { requestCancel } from '../../core/index.ts';
import type { OpenLab } from '../lab.ts';
import { followJob, listJobs } from '../operations/jobs.ts';

export const jobCalls = (lab: OpenLab) =>
  ({
    listJobs: (limit) => listJobs(lab, limit),
    followJob: (id, afterSeq) => followJob(lab, id, afterSeq),
    cancelJob: (id) => requestCancel(lab, id),
    readBlob: async (hash) => String(await lab.blobs.get(hash)),
  }) satisfies Partial<LabCalls>;
