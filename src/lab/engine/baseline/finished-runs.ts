// The finished runs of a baseline that was stopped, kept so that the next baseline can resume from them.
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomic } from '../../core/index.ts';
import type { Bench } from '../copy/bench.ts';
import { CleanRun } from './clean-run.ts';
import { baselineKey } from './kept.ts';

const runsFolder = (bench: Bench) => join(bench.job.store.dir, 'cache', 'baselines', baselineKey(bench));

export const finishedRun = (bench: Bench, nth: number): Promise<CleanRun | undefined> =>
  readFile(join(runsFolder(bench), `${nth}.json`), 'utf8')
    .then((text) => CleanRun.parse(JSON.parse(text)))
    .catch(() => undefined);

export async function keepRun(bench: Bench, nth: number, run: CleanRun): Promise<void> {
  bench.job.assertUnbroken();
  await writeAtomic(join(runsFolder(bench), `${nth}.json`), JSON.stringify(run));
}

export const forgetRuns = (bench: Bench): Promise<void> =>
  rm(runsFolder(bench), { recursive: true, force: true });
