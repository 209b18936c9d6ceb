// Plans a race's lanes, and what each may spend.
import { toMicros } from '../../../contract/money.ts';
import type { RaceSettings } from '../../../contract/race.ts';
import { agentAndModel, findAgent, findModel, modelIdentity, worstCaseMicros } from '../../agents/index.ts';
import { InputError, type Store } from '../../core/index.ts';
import { CommandLineLane } from './command-line-lane.ts';
import { ModelLane } from './model-lane.ts';
import type { Entrant } from './run-lane.ts';
import { WalkLane } from './walk-lane.ts';

/**
 * Returns one lane for each model, and the most that all can cost. By default, paid lanes share the budget equally.
 */
export async function raceEntrants(
  store: Store,
  settings: RaceSettings,
): Promise<{ entrants: Entrant[]; maxMicros: number }> {
  const { models, probeModel, budgetUsd, laneBudgetUsd, steps } = settings;
  const probeModelOverride = probeModel === undefined ? undefined : await findModel(store, probeModel);
  const modelSets = [];
  for (const given of models) {
    const { agent, model } = await agentAndModel(store, given);
    if (agent === 'pipeline')
      throw new InputError('The pipeline fixes bugs, and so cannot be a lane of a race.');
    const commandLineAgent = agent === 'bash' ? undefined : await findAgent(store, agent);
    const author = await findModel(store, model);
    const probeAndRefereeModel = probeModelOverride ?? author;
    modelSets.push({
      author,
      probeAndRefereeModel,
      commandLineAgent,
      maxCallMicros: Math.max(worstCaseMicros(author), worstCaseMicros(probeAndRefereeModel)),
    });
  }

  const jobCap = toMicros(budgetUsd);
  const share = Math.floor(jobCap / (modelSets.filter(({ maxCallMicros }) => maxCallMicros > 0).length || 1));
  const laneCap = laneBudgetUsd === undefined ? share : Math.min(jobCap, toMicros(laneBudgetUsd));
  const names = new Set<string>();
  const freeName = (stem: string) => {
    let name = stem;
    for (let count = 2; names.has(name); count++) name = `${stem}-${count}`;
    names.add(name);
    return name;
  };
  const entrants = modelSets.map(
    ({ author, probeAndRefereeModel, commandLineAgent, maxCallMicros }): Entrant => {
      const options = { author, probeAndRefereeModel, steps, caps: { jobCap, laneCap } };
      // The step limit does not bound the cost, since a step may take several attempts.
      return {
        name: freeName(commandLineAgent ? `${commandLineAgent.name}:${author.name}` : author.name),
        cap: maxCallMicros && laneCap,
        minCallMicros: worstCaseMicros(author, 0),
        setup: [modelIdentity(author), modelIdentity(probeAndRefereeModel), commandLineAgent],
        createLane: (context) =>
          commandLineAgent
            ? new CommandLineLane(context, options, commandLineAgent)
            : new ModelLane(context, options),
      };
    },
  );
  const referee = modelSets[0]?.probeAndRefereeModel;
  if (settings.walk && referee) {
    // The walk's lane takes no share of the budget: its referee uses what the other lanes have not yet spent.
    const cap = Math.min(laneCap, settings.tries * worstCaseMicros(referee));
    const options = { author: referee, probeAndRefereeModel: referee, steps, caps: { jobCap, laneCap: cap } };
    entrants.push({
      name: freeName('walk'),
      cap,
      minCallMicros: worstCaseMicros(referee, 0),
      setup: ['walk', modelIdentity(referee)],
      createLane: (context) => new WalkLane(context, new ModelLane(context, options)),
    });
  }
  return {
    entrants,
    maxMicros: Math.min(
      jobCap,
      entrants.reduce((sum, { cap }) => sum + cap, 0),
    ),
  };
}
