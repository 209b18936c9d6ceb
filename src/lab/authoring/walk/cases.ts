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

  async function make({ group, otherBug }: BugGroup): Promise<void> {
    const sites = group.map(({ site }) => site);
    const settlingUsed = settling;
    try {
      const draft = await withMutantCopy('draft', (mutantCopy) =>
        draftCase(mutantCopy, group, { ...options, settleMs: SETTLE_MS[settlingUsed], otherBug }),
      ).catch(dropIfCopyFailed);
      const dir = await admissions.admit(draft, sites);
      candidates.update(sites, () => ({ stage: 'qualified', dir }));
    } catch (error) {
      if (!(error instanceof Dropped)) throw error;
      if (!error.isReadBackFlaky || settlingUsed === SETTLE_MS.length - 1)
        return candidates.update(sites, () => ({ dropped: error.code, detail: error.message || undefined }));
      settling = Math.max(settling, settlingUsed + 1);
      bench.job.warn(
        `A control or a record that reads what it wrote was unsteady. Cases from here on wait ${SETTLE_MS[settling]} ms after each write.`,
      );
      await make({ group, otherBug });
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
