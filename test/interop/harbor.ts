// Runs Harbor's jobs, and reads them as the lab does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readHarborJob } from '../../src/lab/proof/export/formats/harbor-results.ts';
import { tempDir } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';
import { build, tool } from './tools.ts';

/** Harbor removes its images after each trial. These keep their layers. */
export async function keepLayers({ id, dir }: { id: string; dir: string }): Promise<void> {
  for (const side of ['environment', 'tests'])
    await build(join(dir, side), `bugwalk-interop-${id}-${side}:${process.pid}`);
}

/** The flags of an agent that runs one shell script. */
export const scripted = (script: string) => [
  ...['--agent', 'scripted_agent:Scripted'],
  ...['--ak', `script=${join(writeFiles(tempDir(), { script }), 'script')}`],
];

/** `codes` are those of the verifier's reasons. */
export async function job(tasks: string, ...flags: string[]) {
  const jobs = tempDir('bw-jobs-');
  const place = ['--path', tasks, '--jobs-dir', jobs, '--job-name', 'job'];
  const environment = ['--env', 'sealed_docker:SealedDocker', '--n-concurrent', '2'];
  const ran = await tool('harbor', ['run', ...place, ...environment, '--quiet', '--yes', ...flags]);
  expect(ran.code, ran.output).toBe(0);
  const dir = join(jobs, 'job');
  const { trials, unfinished } = await readHarborJob(dir);
  expect(unfinished).toEqual([]);
  const codesOf = (trial: string): string[] =>
    JSON.parse(readFileSync(join(dir, trial, 'verifier/grade.json'), 'utf8')).reasons.map(({ code }) => code);
  return { dir, trials: trials.map((trial) => ({ ...trial, codes: () => codesOf(trial.trial) })) };
}
