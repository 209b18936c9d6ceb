// Runs the search for bugs, drafting and admission concurrently, until there are enough cases.
import pLimit from 'p-limit';
import { firstSettling, SETTLE_MS, type WithMutantCopy } from '../../engine/index.ts';
import { Admissions, type AdmissionContext } from './admissions.ts';
import { draftCase, type DraftOptions } from './draft.ts';
import { dropIfCopyFailed, Dropped } from './dropped.ts';
import { BugFinder, type BugGroup, type BugSearchContext } from './finder.ts';
import type { WalkContext } from './survey.ts';

export interface CaseGenerationOptions
  extends
    WalkContext,
    Omit<AdmissionContext, 'explored'>,
    BugSearchContext,
    Pick<DraftOptions, 'host' | 'history' | 'readerFor'> {
  count: number;
}

/** Counts the cases that are being drafted or admitted, and those queued for either. */
const MAX_CASES_IN_PROGRESS = 3;

export async function makeCases(options: CaseGenerationOptions): Promise<void> {
  const { bench, candidates } = options;
  const queue = pLimit(options.jobs ?? bench.backend.capacity);
  let copyCount = 0;
  const withMutantCopy: WithMutantCopy = (name, work) =>
    queue(() => options.withMutantCopy(`${name} ${++copyCount}`, work));
  const finder = new BugFinder(options, withMutantCopy);
  const admissions = new Admissions(options);
  let settling = firstSettling(bench.host);

  /** `ownSettling` is for this case's checks alone. A record that waits is far smaller, so it waits only for a race in right code. */
  async function make({ group, otherBug }: BugGroup, ownSettling = 0): Promise<void> {
    const sites = group.map(({ site }) => site);
    const [ofRecord, ofChecks] = [settling, Math.max(settling, ownSettling)];
    try {
      const draft = await withMutantCopy('draft', (mutantCopy) =>
        draftCase(mutantCopy, group, { ...options, settleMs: SETTLE_MS[ofChecks], otherBug }),
      ).catch(dropIfCopyFailed);
      const dir = await admissions.admit(draft, sites, SETTLE_MS[ofRecord]);
      candidates.update(sites, () => ({ stage: 'qualified', dir }));
    } catch (error) {
      if (!(error instanceof Dropped)) throw error;
      const longer = (error.unsteadyOn === 'buggy' ? ofChecks : ofRecord) + 1;
      if (!error.unsteadyOn || longer === SETTLE_MS.length)
        return candidates.update(sites, () => ({ dropped: error.code, detail: error.message || undefined }));
      if (error.unsteadyOn === 'right') {
        settling = Math.max(settling, longer);
        bench.job.warn(
          `A control or a record that reads what it wrote was unsteady. Cases from here on wait ${SETTLE_MS[settling]} ms after each write.`,
        );
      }
      await make({ group, otherBug }, Math.max(ofChecks, longer));
    }
  }

  const missing = () => options.count - candidates.result().cases.length;
  const ready: BugGroup[] = [];
  const running = new Set<Promise<void>>();
  const errors: unknown[] = [];
  // The first case has the machine to itself, so that it comes early.
  let room = 1;
  try {
    for (let hasSites = true; missing() > 0 && !errors.length;) {
      const hasRoom = running.size < Math.min(missing(), room, options.jobs ?? Infinity);
      const next = hasRoom && ready.shift();
      if (next) {
        const work: Promise<void> = make(next)
          .catch((error: unknown) => void errors.push(error))
          .finally(() => {
            running.delete(work);
            room = MAX_CASES_IN_PROGRESS;
          });
        running.add(work);
      } else if (hasRoom && hasSites) {
        const found = await finder.searchNextWave();
        ready.push(...(found ?? []));
        hasSites = !!found;
      } else if (running.size) await Promise.race(running);
      else break;
    }
  } finally {
    await Promise.all(running);
  }
  if (errors.length) throw errors[0];
}
