// Fills a workspace with cases, for the benchmarks of lists and commands.
import { join } from 'node:path';
import type { Lab } from '../src/lab/core/job/job.ts';
import { createJob, endJob } from '../src/lab/core/store/journal.ts';
import { bindJob } from '../src/lab/proof/qualify/history.ts';
import { readCase } from '../src/lab/source/case/case.ts';
import { findCase, hostOfCase, rememberCase } from '../src/lab/source/case/library.ts';
import { caseFile, caseFiles, writeFiles } from '../test/support/fixtures.ts';

/** Each case has a finished job. */
export async function seedCases(lab: Lab, cases: number): Promise<void> {
  let host;
  for (let number = 1; number <= cases; number++) {
    const files = caseFiles({ 'case.yaml': caseFile({ title: `Case ${number}`, host: 'task-report' }) });
    const dir = writeFiles(join(lab.dir, 'cases', `case-${number}`), files);
    await rememberCase(lab, dir);
    host ??= await hostOfCase(lab, await findCase(lab, dir));
    const job = await createJob(lab, 'qualify', dir);
    await bindJob(lab, job, await readCase(dir), host, 'quick');
    await endJob(lab, job, 'finished', {
      verdict: 'rejected',
      profile: 'quick',
      reasons: [],
      copies: [],
      warnings: [],
      job,
    });
  }
}
