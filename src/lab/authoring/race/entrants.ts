// Who races, and what each may spend.
import { toMicros } from '../../../contract/money.ts';
import type { RaceSettings } from '../../../contract/race.ts';
import { agentAndModel, findAgent, findModel, modelIdentity, worstCaseMicros } from '../../agents/index.ts';
import { InputError, type Store } from '../../core/index.ts';
import { ModelLane } from './model-lane.ts';
import { OutsideLane } from './outside-lane.ts';
import type { Entrant } from './run-lane.ts';
import { WalkLane } from './walk-lane.ts';

/** One lane a model, and the most that all can cost in micro-dollars. Paid lanes share the budget equally by default. */
export async function raceEntrants(
  store: Store,
  settings: RaceSettings,
): Promise<{ entrants: Entrant[]; most: number }> {
  const { models, probeModel, budgetUsd, laneBudgetUsd, steps } = settings;
  const shared = probeModel === undefined ? undefined : await findModel(store, probeModel);
  const teams = [];
  for (const given of models) {
    const { agent, model } = await agentAndModel(store, given);
    if (agent === 'pipeline')
      throw new InputError('The pipeline fixes bugs, and so cannot be a lane of a race.');
    const outside = agent === 'bash' ? undefined : await findAgent(store, agent);
    const author = await findModel(store, model);
    const second = shared ?? author;
    teams.push({ author, second, outside, call: Math.max(worstCaseMicros(author), worstCaseMicros(second)) });
  }

  const jobCap = toMicros(budgetUsd);
  const share = Math.floor(jobCap / (teams.filter(({ call }) => call > 0).length || 1));
  const laneCap = laneBudgetUsd === undefined ? share : Math.min(jobCap, toMicros(laneBudgetUsd));
  const names = new Set<string>();
  const freeName = (stem: string) => {
    let name = stem;
    for (let count = 2; names.has(name); count++) name = `${stem}-${count}`;
    names.add(name);
    return name;
  };
  const entrants = teams.map(({ author, second, outside, call }): Entrant => {
    const options = { author, second, steps, caps: { jobCap, laneCap } };
    // The cap on steps does not bound the cost, since a step may take several attempts.
    return {
      name: freeName(outside ? `${outside.name}:${author.name}` : author.name),
      cap: call && laneCap,
      minCallMicros: worstCaseMicros(author, 0),
      setup: [modelIdentity(author), modelIdentity(second), outside],
      createLane: (context) =>
        outside ? new OutsideLane(context, options, outside) : new ModelLane(context, options),
    };
  });
  const referee = teams[0]?.second;
  if (settings.walk && referee) {
    // It takes no share: its referee draws on what the other lanes have not yet spent.
    const cap = Math.min(laneCap, settings.tries * worstCaseMicros(referee));
    const options = { author: referee, second: referee, steps, caps: { jobCap, laneCap: cap } };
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
    most: Math.min(
      jobCap,
      entrants.reduce((sum, { cap }) => sum + cap, 0),
    ),
  };
}
