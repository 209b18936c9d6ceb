// Runs checks on some trees and keeps what they saw. It gives no verdict.
import { z } from 'zod';
import type { Check } from '../../../contract/case.ts';
import type { JobEvent } from '../../../contract/events.ts';
import { Exchange, type CheckResult } from '../../../contract/observations.ts';
import type { Tree } from '../../core/index.ts';
import { keptBaseline, keptTimings } from '../baseline/kept.ts';
import { withRunners } from '../checks/pool.ts';
import { CopyFailure, type Bench } from '../copy/bench.ts';
import type { CopySpec } from './run-copy.ts';
import { runPlan } from './run-plan.ts';

/** One check in one round of one copy. */
export interface ObservedCheck extends CheckResult {
  copy: string;
  title: string;
  traffic: Exchange[];
  /** What the app printed in that round. */
  log: string;
}

export interface ObserveOptions {
  jobs?: number;
  detects: (check: Omit<Check, 'detects'>) => boolean;
}

/** Throws a `CopyFailure` if the checks do not load or a copy does not run. */
export async function observe(
  opened: Bench,
  files: Tree,
  copies: CopySpec[],
  { jobs, detects }: ObserveOptions,
): Promise<ObservedCheck[]> {
  const { job } = opened;
  const events: JobEvent[] = [];
  function emit(event: JobEvent): void {
    events.push(event);
    job.emit(event);
  }
  const bench = {
    ...opened,
    job: { ...job, emit },
    baseline: await keptBaseline(opened),
    timings: await keptTimings(opened),
  };
  const rounds = copies.reduce((sum, copy) => sum + copy.rounds, 0);
  const { checks, ran } = await withRunners(bench, files, rounds, async (runners) => {
    const listed = await runners.use((runner) => runner.list(job.signal));
    const checks = listed.map((check) => ({ ...check, detects: detects(check) }));
    return { checks, ran: await runPlan(bench, [copies], { checks, runners, jobs }) };
  });
  job.assertUnbroken();

  const blob = async (hash?: string) => (hash ? String(await job.store.blobs.get(hash)) : '');
  const seen: ObservedCheck[] = [];
  for (const { spec, failure, rounds } of ran) {
    if (failure) throw new CopyFailure(failure.code, failure.message);
    for (const [index, results] of rounds.entries()) {
      const own = events.filter(
        (each) => 'round' in each && each.copy === spec.id && each.round === index + 1,
      );
      const ends = own.filter((each) => each.type === 'phase_ended');
      const log = await blob(ends.find(({ phase }) => phase === 'round')?.log);
      for (const result of results) {
        const ran = own.filter((each) => each.type === 'check_ran').find(({ check }) => check === result.id);
        const traffic = z.array(Exchange).parse(JSON.parse((await blob(ran?.traffic)) || '[]'));
        const title = checks.find(({ id }) => id === result.id)?.title ?? '';
        seen.push({ ...result, copy: spec.id, title, traffic, log });
      }
    }
  }
  return seen;
}

export const bodyText = ({ body }: Pick<Exchange['request'], 'body'>): string =>
  Buffer.from(body, 'base64').toString();

/** What a browser fetches beside a page. */
export const isAsset = ({ url }: Exchange): boolean =>
  /\.(m?js|css|map|ico|png|jpe?g|gif|svg|webp|woff2?)(\?|$)/.test(url);
