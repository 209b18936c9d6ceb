// Runs the search for bugs, drafting and admission concurrently, until there are enough cases.
import pLimit from 'p-limit';
import { CopyFailure, type WithMutantCopy } from '../../engine/index.ts';
import { textIn } from '../../source/index.ts';
import { Admissions, type AdmissionContext } from './admissions.ts';
import { draftCase, Dropped, type DraftOptions } from './draft.ts';
import { BugFinder, type BugGroup, type BugSearchContext } from './finder.ts';
import type { ReadBackPolicy } from './stabilise-checks.ts';
import type { WalkContext } from './survey.ts';

export interface CaseGenerationOptions
  extends WalkContext, Omit<AdmissionContext, 'explored'>, BugSearchContext, Pick<DraftOptions, 'host'> {
  count: number;
}

/** Counts the cases that are being drafted or admitted, and those queued for either. */
const MAX_CASES_IN_PROGRESS = 3;
/** An app that watches files may reload its own data after each write. */
const WATCHES_FILES = /['"]chokidar['"]|\bfs\.watch(File)?\(/;

export async function makeCases(options: CaseGenerationOptions): Promise<void> {
  const { bench, candidates } = options;
  const queue = pLimit(options.jobs ?? bench.backend.capacity);
  let copyCount = 0;
  const withMutantCopy: WithMutantCopy = (name, work) =>
    queue(() => options.withMutantCopy(`${name} ${++copyCount}`, work));
  const finder = new BugFinder(options, withMutantCopy);
  const admissions = new Admissions(options);
  const { tree, scope } = bench.host;
  let readBackPolicy: ReadBackPolicy = WATCHES_FILES.test(textIn(tree, (path) => scope.isSource(path)))
    ? 'pauses'
    : 'none';

  async function make({ group, otherBug }: BugGroup): Promise<void> {
    const sites = group.map(({ site }) => site);
    const policyUsed = readBackPolicy;
    try {
      const draft = await withMutantCopy('draft', (mutantCopy) =>
        draftCase(mutantCopy, group, { ...options, readBackPolicy: policyUsed, otherBug }),
      ).catch((error: unknown) => {
        // Two bugs together may keep the app from starting.
        throw error instanceof CopyFailure
          ? new Dropped('refused', `${error.code}: ${error.message}`)
          : error;
      });
      const dir = await admissions.admit(draft, sites);
      candidates.update(sites, () => ({ stage: 'qualified', dir }));
    } catch (error) {
      if (!(error instanceof Dropped)) throw error;
      if (!error.isReadBackFlaky || policyUsed === 'no_read_back')
        return candidates.update(sites, () => ({ dropped: error.code, detail: error.message || undefined }));
      if (readBackPolicy === policyUsed) readBackPolicy = policyUsed === 'none' ? 'pauses' : 'no_read_back';
      const remedy = readBackPolicy === 'pauses' ? 'pause before each write' : 'have none';
      bench.job.warn(`A control that reads what it wrote was unsteady. Cases from here on ${remedy}.`);
      await make({ group, otherBug });
    }
  }

  const missing = () => options.count - candidates.result().cases.length;
  const ready: BugGroup[] = [];
  const running = new Set<Promise<void>>();
  const errors: unknown[] = [];
  try {
    for (let hasSites = true; missing() > 0 && !errors.length;) {
      const hasRoom = running.size < Math.min(missing(), MAX_CASES_IN_PROGRESS, options.jobs ?? Infinity);
      const next = hasRoom && ready.shift();
      if (next) {
        const work: Promise<void> = make(next)
          .catch((error: unknown) => void errors.push(error))
          .finally(() => running.delete(work));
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
