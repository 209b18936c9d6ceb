import { setTimeout as sleep } from 'node:timers/promises';
import type { CaseSummary, LabCalls } from '../contract/calls.ts';
import { InputError } from './base/errors.ts';
import { decodeText } from './base/text.ts';
import { readCase } from './case/case.ts';
import { findCase, hostOfCase, knownCases, type CasePlace } from './case/library.ts';
import type { Lab } from './job/job.ts';
import { qualify } from './qualify/qualify.ts';
import { decidingRun, runsIn, runsOf } from './qualify/record.ts';
import { findEngine } from './sandbox/docker/engine.ts';
import { exportCase } from './share/export.ts';
import { markOrphansInterrupted, readEntries, readJob, requestCancel } from './store/journal.ts';

const FOLLOW_MS = 3000;
const POLL_MS = 100;

/** The lab as the screens see it. */
export const labCalls = (lab: Lab): LabCalls => ({
  async listCases() {
    await markOrphansInterrupted(lab);
    const summaries: CaseSummary[] = [];
    for (const place of await knownCases(lab)) summaries.push(await summaryOf(lab, place));
    return summaries;
  },

  hasEngine: async () => !!(await findEngine()),

  async readReport(reference) {
    const { files } = await readCase((await findCase(lab, reference)).dir);
    return decodeText(files.get('report.md')?.bytes ?? Buffer.alloc(0));
  },

  // Once the job has started, its end and any error reach the screens through the journal.
  startQualification: ({ case: reference, quick, sandbox }) =>
    new Promise((onStart, reject) => void qualify(lab, reference, { quick, sandbox, onStart }).catch(reject)),

  async followJob(id, afterSeq) {
    await markOrphansInterrupted(lab);
    for (let waited = 0; ; waited += POLL_MS) {
      // The job first: once it has ended, all of its events are there.
      const job = await readJob(lab, id);
      const events = await readEntries(lab, id, afterSeq);
      if (events.length || job.status !== 'running' || waited >= FOLLOW_MS) return { job, events };
      await sleep(POLL_MS);
    }
  },

  cancelJob: (id) => requestCancel(lab, id),

  exportCase: ({ case: reference, out }) => exportCase(lab, reference, out),
});

async function summaryOf(lab: Lab, place: CasePlace): Promise<CaseSummary> {
  const summary: CaseSummary = {
    ...place,
    title: place.name,
    host: '',
    kind: null,
    problem: null,
    last: null,
    exportable: false,
  };
  try {
    const kase = await readCase(place.dir);
    Object.assign(summary, { title: kase.file.title, host: kase.file.host, kind: kase.file.kind ?? null });
    const host = await hostOfCase(lab, place);
    const [last] = await runsIn(lab, place.dir);
    const verdict = last?.status === 'running' ? 'running' : (last?.verdict ?? 'incomplete');
    return {
      ...summary,
      host: host.file.name,
      last: last
        ? {
            job: last.job,
            verdict,
            profile: last.profile,
            current: last.caseId === kase.id && last.hostId === host.id,
          }
        : null,
      exportable: decidingRun(await runsOf(lab, kase, host))?.verdict === 'qualified',
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...summary, problem: error.message };
  }
}
