// Runs checks on some trees, and returns each result with its traffic and the app's log. It gives no verdict.
import type { Check } from '../../../contract/case.ts';
import type { CheckResult, Exchange } from '../../../contract/observations.ts';
import type { Tree } from '../../core/index.ts';
import { withKeptBaseline } from '../baseline/prepare.ts';
import { readTraffic } from '../checks/recordings.ts';
import { CopyFailure, type Bench } from '../copy/bench.ts';
import { runPlan, totalRounds, type CopySpec } from './run-plan.ts';
import { withExecutor } from './session.ts';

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
  const bench = await withKeptBaseline(opened);
  const options = { checkFiles: files, rounds: totalRounds(copies), jobs };
  const { checks, observed } = await withExecutor(bench, options, async (session) => {
    const checks = (await session.listChecks()).map((check) => ({ ...check, detects: detects(check) }));
    return { checks, observed: await runPlan(bench, [copies], { session, checks }) };
  });
  job.assertUnbroken();

  const seen: ObservedCheck[] = [];
  for (const { spec, failure, rounds, recordings } of observed) {
    if (failure) throw new CopyFailure(failure.code, failure.message);
    for (const [index, results] of rounds.entries()) {
      const recording = recordings[index];
      const log = recording?.log ? String(await job.store.blobs.get(recording.log)) : '';
      for (const result of results) {
        const traffic = await readTraffic(job.store, recording, result.id);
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
