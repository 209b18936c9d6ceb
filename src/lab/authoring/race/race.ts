import { join, resolve } from 'node:path';
import { toMicros, toUsd, usdText } from '../../../contract/money.ts';
import type { Ending, LaneResult, Race, RacePlan, RaceSettings, Spec } from '../../../contract/race.ts';
import {
  engineForAgents,
  LaneEnded,
  msUsedBefore,
  noteResumption,
  RESUMABLE_ENDINGS,
  SessionClock,
  spendSoFar,
  totalSpend,
  withTimeJournal,
} from '../../agents/index.ts';
import {
  bugContributionKey,
  copyContributions,
  InputError,
  keyOf,
  MachineError,
  openCheckpoints,
  plural,
  runResumableJob,
  stopOrFailure,
  Stopped,
  treeId,
  type Lab,
  cappedWork,
  type RunningJob,
} from '../../core/index.ts';
import {
  lintTree,
  prepareBench,
  RunFailure,
  type RunOptions,
  type SandboxChoice,
} from '../../engine/index.ts';
import { hostReference, readSpec, type Host } from '../../source/index.ts';
import { chooseCaseFolder, deliver } from './deliver.ts';
import { raceEntrants } from './entrants.ts';
import { runLane, type Entrant, type RaceControl } from './run-lane.ts';
import type { Admitted } from './tries.ts';

/** Endings that are no measure of the ability of a lane's author. */
const NO_FAULT_OF_AUTHOR: Ending[] = [
  'provider_fault',
  'agent_fault',
  'lab_fault',
  'overrun',
  'no_probes',
  'unconfirmed',
  'interrupted',
  'cancelled',
];

/** A race that is ready to start. */
export interface RaceConfig extends Pick<RaceSettings, 'budgetUsd' | 'tries' | 'minutes' | 'out' | 'fresh'> {
  specPath: string;
  spec: Spec;
  host: Host;
  entrants: Entrant[];
  /** The most that the race can cost, in micro-dollars. */
  maxMicros: number;
  /** Where the case will go. */
  dir: string;
  /** The same for a command that is given again, whatever its budgets and its folder. */
  key: string;
}

/** Validates the spec, the models and the folder before anything is spent. */
export async function raceConfig(lab: Lab, specPath: string, settings: RaceSettings): Promise<RaceConfig> {
  const { spec, host } = await readSpec(lab, specPath);
  if (spec.standing === 'out_of_scope') throw new InputError(`${specPath} is out of scope. Design another.`);
  if (spec.accepted === false)
    throw new InputError(
      `Nobody has accepted ${specPath}. Read it, its grading rule too, and run \`bugwalk design --accept\` on it.`,
    );
  const { entrants, maxMicros } = await raceEntrants(lab, settings);
  const { budgetUsd, tries, steps, minutes, out, fresh } = settings;
  const lanes = entrants.map(({ setup }) => setup);
  return {
    specPath: resolve(specPath),
    spec,
    host,
    entrants,
    maxMicros,
    dir: await chooseCaseFolder(specPath, out),
    budgetUsd,
    tries,
    minutes,
    out,
    fresh,
    key: keyOf(spec, host.id, lanes, tries, steps, minutes),
  };
}

export const planLaneCaps = ({
  entrants,
  maxMicros,
}: Pick<RaceConfig, 'entrants' | 'maxMicros'>): Omit<RacePlan, 'dir'> => ({
  lanes: entrants.map(({ name, cap }) => ({ name, capUsd: toUsd(cap) })),
  maxUsd: toUsd(maxMicros),
  warnings: entrants
    .filter(({ cap, minCallMicros }) => minCallMicros > cap)
    .map(
      ({ name, cap, minCallMicros }) =>
        `${name} can make no call: one reserves over ${usdText(minCallMicros)}, and its cap is ${usdText(cap)}.`,
    ),
});

export const racePlan = (config: RaceConfig): RacePlan => ({ ...planLaneCaps(config), dir: config.dir });

/** Runs the lanes side by side, and delivers the first case that passes admission. Resumes the same race if it is unfinished. */
export async function race(lab: Lab, config: RaceConfig, options: RunOptions = {}): Promise<Race> {
  const engine = await engineForAgents(options);

  const { specPath: subject, key, out, fresh } = config;
  const caps = [toMicros(config.budgetUsd), ...config.entrants.map(({ cap }) => cap)];
  const work = {
    kind: 'race' as const,
    subject,
    key,
    fresh,
    ...cappedWork({ caps, out }, { isFinished, isOutOfBudget }),
  };
  return runResumableJob(lab, work, options, async (job) => {
    job.emit({ type: 'race_planned', title: config.spec.title, tries: config.tries, ...racePlan(config) });
    job.note(
      `Racing ${plural(config.entrants.length, 'lane')}. This costs ${usdText(config.maxMicros)} at most.`,
    );
    await noteResumption(job, 'race');
    racePlan(config).warnings.forEach(job.warn);
    const { ended, won } = await runLanes(lab, job, config, { engine, trusted: true }, options.jobs).catch(
      (thrown: unknown) => {
        const error = stopOrFailure(job, thrown, RunFailure);
        if (error instanceof Stopped) return { ended: [], won: undefined };
        throw new MachineError(`The host does not work without a bug, so no lane started. ${error.message}`);
      },
    );
    const delivered = won && (await deliver(job, won.admitted, config.dir));
    if (won && config.spec.design)
      await copyContributions(
        lab,
        config.spec.design,
        bugContributionKey(config.host.id, treeId(won.admitted.buggy)),
      );

    const spend = await spendSoFar(job);
    const lanes = ended.map((lane) => ({
      ...lane,
      ...totalSpend(spend.filter((row) => row.lane === lane.name)),
    }));
    return {
      outcome: delivered ? 'delivered' : undeliveredOutcome(job, lanes),
      case: delivered ?? null,
      winner: won?.lane ?? null,
      lanes,
      maxUsd: toUsd(config.maxMicros),
      ...totalSpend(spend),
      job: job.id,
      ...(job.resumedJobs?.length && { resumedJobs: [...job.resumedJobs] }),
    };
  });
}

/** A race that was stopped is unfinished, and so is one that only faults from outside kept from a decision. */
function isFinished({ outcome, lanes }: Race): boolean {
  if (outcome !== 'undecided') return outcome !== 'cancelled';
  return lanes.length > 0 && !lanes.some(({ ending }) => RESUMABLE_ENDINGS.includes(ending));
}

const isOutOfBudget = ({ outcome, lanes }: Race): boolean =>
  outcome !== 'delivered' && lanes.some(({ ending }) => ending === 'spend_cap');

function undeliveredOutcome({ signal }: RunningJob, lanes: LaneResult[]): Race['outcome'] {
  if (signal.reason instanceof Stopped && signal.reason.code === 'cancelled') return 'cancelled';
  return !signal.aborted && lanes.some(({ ending }) => !NO_FAULT_OF_AUTHOR.includes(ending))
    ? 'not_delivered'
    : 'undecided';
}

async function runLanes(
  lab: Lab,
  job: RunningJob,
  config: RaceConfig,
  sandbox: SandboxChoice,
  jobs?: number,
) {
  const { spec, host, tries, minutes } = config;
  const bench = await prepareBench(job, host, sandbox, { jobs });
  const raceContext = {
    lab,
    sandbox,
    jobs,
    hostReference: await hostReference(lab, host, spec.host, config.specPath, config.dir),
    cleanLint: await lintTree(bench, 'lint', { tree: host.tree, saveCacheAs: 'clean' }, jobs),
  };

  // All lanes share one clock, so no provider's fault extends it.
  const clock = new SessionClock(minutes, { subject: 'The race', msUsed: await msUsedBefore(job) });
  const timedBench = { ...bench, job: withTimeJournal(job, () => clock.elapsedMs) };
  const checkpoints = await openCheckpoints(job);
  const stop = new AbortController();
  const winners: { lane: string; admitted: Admitted }[] = [];
  const control: RaceControl = {
    signal: AbortSignal.any([stop.signal, clock.signal]),
    stopAll: (why) => stop.abort(why),
    claimWin(lane, admitted) {
      stop.abort(new LaneEnded('overtaken', `${lane} won.`));
      return winners.push({ lane, admitted }) === 1;
    },
  };
  clock.start();
  const ended = await Promise.all(
    config.entrants.map((entrant, index) =>
      runLane(
        raceContext,
        {
          spec,
          bench: timedBench,
          sandbox,
          tries,
          checkpoints,
          dir: join(lab.dir, 'races', job.id, `lane-${index + 1}`),
        },
        entrant,
        control,
      ),
    ),
  ).finally(() => clock.stop());
  return { ended, won: winners[0] };
}
