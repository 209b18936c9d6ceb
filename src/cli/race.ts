import { RaceSettings, type Race } from '../contract/race.ts';
import { dryRunRace, InputError, raceSpecFile } from '../lab/api/index.ts';
import { dollars, inLab, minutes, sandboxCommand, wholeNumber } from './command.ts';
import { displayPath, dollarText, table } from './output.ts';

interface Options extends Partial<
  Pick<RaceSettings, 'probeModel' | 'walk' | 'tries' | 'steps' | 'minutes' | 'out' | 'fresh'>
> {
  model: string[];
  budget: number;
  laneBudget?: number;
  dryRun?: boolean;
}

const EXIT: Record<Race['outcome'], number> = { delivered: 0, not_delivered: 1, undecided: 3, cancelled: 3 };

function raceText(result: Race): string {
  const lanes = result.lanes.map(({ name, ending, tries, settledUsd, message }) => [
    ...[name, ending, `${tries.length}`, `${tries.at(-1)?.score.total ?? '-'}`, dollarText(settledUsd)],
    message.split('\n')[0] ?? '',
  ]);
  const uncertain = result.reservedUsd
    ? `, and ${dollarText(result.reservedUsd)} is held for calls of unknown cost`
    : '';
  return [
    ...(lanes.length ? [table([['lane', 'ending', 'tries', 'score', 'spent', ''], ...lanes]), ''] : []),
    `${dollarText(result.settledUsd)} was spent${uncertain}. The job is ${result.job}.`,
    result.case
      ? `delivered: ${displayPath(result.case)}\nRead it, then:  bugwalk export ${displayPath(result.case)} --out <dir>`
      : `${result.outcome}${lanes.length ? `\nRead what a lane did:  bugwalk transcript ${result.job} --lane <lane>` : ''}`,
  ].join('\n');
}

export const raceCommand = sandboxCommand('race', 'have models build a described bug side by side, in Docker')
  .argument('<spec>', 'a spec.yaml')
  .requiredOption('--model <name...>', 'a model of settings.yaml, or agent:model; one for each lane')
  .requiredOption('--budget <usd>', 'the most that the race may cost', dollars)
  .option('--lane-budget <usd>', 'the most that one lane may cost (default: an equal share)', dollars)
  .option('--probe-model <name>', "writes the probes and referees (default: the lane's own)")
  .option('--walk', 'add a lane in which the walk builds the case; only its referee is a model')
  .option('--tries <n>', 'submissions in each lane (default: 3)', wholeNumber(1, 20))
  .option('--steps <n>', 'calls to a model in each lane (default: 150)', wholeNumber(1, 10_000))
  .option('--minutes <n>', 'how long the lanes may run (default: 60)', minutes)
  .option('--out <dir>', 'the folder for the case (default: one named after the spec)')
  .option('--fresh', 'start anew, although the same race is unfinished')
  .option('--dry-run', 'check the spec and the models, say the most that it can cost, and stop')
  .action(
    inLab(async ({ lab, run }, spec: string, { model, budget, laneBudget, dryRun, ...rest }: Options) => {
      if (model.length > 16) throw new InputError('A race has 16 lanes at most.');
      const settings = RaceSettings.parse({
        ...rest,
        models: model,
        budgetUsd: budget,
        laneBudgetUsd: laneBudget,
      });
      if (dryRun) {
        const plan = await dryRunRace(lab, spec, settings);
        const lanes = table([
          ['lane', 'cap'],
          ...plan.lanes.map(({ name, capUsd }) => [name, dollarText(capUsd)]),
        ]);
        return {
          json: plan,
          text: [lanes, '', ...plan.warnings, `This race costs ${dollarText(plan.maxUsd)} at most.`].join(
            '\n',
          ),
        };
      }
      const result = await raceSpecFile(lab, spec, settings, run);
      return { json: result, text: raceText(result), exitCode: EXIT[result.outcome] };
    }),
  );
