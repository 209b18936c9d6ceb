// Keeps the search, drafts and admissions going side by side, until there are enough cases.
import pLimit from 'p-limit';
import { CopyFailure, type WithMutantCopy } from '../../engine/index.ts';
import { textIn } from '../../source/index.ts';
import { Admissions, type AdmissionContext } from './admissions.ts';
import { draftCase, Dropped, type DraftOptions } from './draft.ts';
import { BugFinder, type BugGroup, type BugSearchContext } from './finder.ts';
import type { ReadBackPolicy } from './settle.ts';
import type { WalkContext } from './survey.ts';

export interface CaseGenerationOptions
  extends WalkContext, AdmissionContext, BugSearchContext, Pick<DraftOptions, 'shapes' | 'host'> {
  count: number;
}

/** Cases that are being drafted or admitted, or wait for that. */
const MOST_AHEAD = 3;
/** An app that watches files may reload its own data after each write. */
const WATCHES_FILES = /['"]chokidar['"]|\bfs\.watch(File)?\(/;

export async function makeCases(making: CaseGenerationOptions): Promise<void> {
  const { bench, candidates } = making;
  const queue = pLimit(making.jobs ?? bench.backend.capacity);
  let rigs = 0;
  const withRig: WithMutantCopy = (name, work) => queue(() => making.withRig(`${name} ${++rigs}`, work));
  const finder = new BugFinder(making, withRig);
  const admissions = new Admissions(making);
  const { tree, scope } = bench.host;
  let care: ReadBackPolicy = WATCHES_FILES.test(textIn(tree, (path) => scope.isSource(path)))
    ? 'pauses'
    : 'none';

  async function make({ group, beside }: BugGroup): Promise<void> {
    const own = group.map(({ site }) => site);
    const taken = care;
    try {
      const draft = await withRig('draft', (rig) =>
        draftCase(rig, group, { ...making, care: taken, beside }),
      ).catch((error: unknown) => {
        // Two bugs together may keep the app from starting.
        throw error instanceof CopyFailure
          ? new Dropped('refused', `${error.code}: ${error.message}`)
          : error;
      });
      const dir = await admissions.admit(draft, own);
      candidates.update(own, () => ({ stage: 'qualified', dir }));
    } catch (error) {
      if (!(error instanceof Dropped)) throw error;
      if (!error.isUnsteady || taken === 'no_read_back')
        return candidates.update(own, () => ({ dropped: error.code, detail: error.message || undefined }));
      if (care === taken) care = taken === 'none' ? 'pauses' : 'no_read_back';
      const remedy = care === 'pauses' ? 'pause before each write' : 'have none';
      bench.job.warn(`A control that reads what it wrote was unsteady. Cases from here on ${remedy}.`);
      await make({ group, beside });
    }
  }

  const missing = () => making.count - candidates.result().cases.length;
  const ready: BugGroup[] = [];
  const running = new Set<Promise<void>>();
  const faults: unknown[] = [];
  try {
    for (let hasSites = true; missing() > 0 && !faults.length;) {
      const hasRoom = running.size < Math.min(missing(), MOST_AHEAD, making.jobs ?? Infinity);
      const next = hasRoom && ready.shift();
      if (next) {
        const work: Promise<void> = make(next)
          .catch((error: unknown) => void faults.push(error))
          .finally(() => running.delete(work));
        running.add(work);
      } else if (hasRoom && hasSites) {
        const found = await finder.wave();
        ready.push(...(found ?? []));
        hasSites = !!found;
      } else if (running.size) await Promise.race(running);
      else break;
    }
  } finally {
    await Promise.all(running);
  }
  if (faults.length) throw faults[0];
}
