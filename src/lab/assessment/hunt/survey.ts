// The start of a hunt, on one copy: it learns the app's routes and things, and which suspects are worth a check.
import type { Baseline } from '../../../contract/host.ts';
import type { Method } from '../../../contract/hunt.ts';
import { CopyFailure, explore, watchSuites, type MutantCopy } from '../../engine/index.ts';
import { scriptsOf, type AppKnowledge, type Recording, type Script } from '../../source/index.ts';
import { onResource, onRoutes } from './chaos.ts';
import { FuzzTarget, type AppFailure } from './fuzz-target.ts';
import { memorySuspects } from './memory.ts';
import { readSuspects, several } from './properties.ts';
import { dropSlowExamples } from './quick.ts';
import { readBack } from './read-back.ts';
import { findResources, type Resource } from './resources.ts';
import type { Suspect } from './suspect.ts';

export interface AppSurvey {
  knowledge: AppKnowledge;
  resources: Resource[];
  /** What went badly meanwhile, for the fuzzer. */
  troubles: AppFailure[];
  properties: Suspect[];
  chaos: Suspect[];
  /** Nothing, unless the app runs on Node. */
  leaks: Suspect[] | undefined;
}

interface Brief {
  baseline?: Baseline;
  given: Recording[];
  seed: string;
  methods: Method[];
  /** When a share of the hunt's time from now is over. */
  after: (share: number) => number;
}

const MOST_TROUBLES = 500;

export async function surveyApp(
  rig: MutantCopy,
  { baseline, given, seed, methods, after }: Brief,
): Promise<AppSurvey> {
  const { host, job } = rig.copy.bench;
  const watched = !baseline
    ? []
    : await watchSuites(rig, baseline).catch((error: unknown) => {
        if (!(error instanceof CopyFailure)) throw error;
        job.warn(
          'The suite fails while it is watched, so its requests are not used. Give some with --traffic.',
        );
        return [];
      });
  const { routes: running } = await rig.describe();
  const troubles: AppFailure[] = [];
  const prey = new FuzzTarget(
    rig.copy,
    (trouble) => void (troubles.length < MOST_TROUBLES && troubles.push(trouble)),
  );
  const inTime = (what: string) =>
    Date.now() > prey.until && job.warn(`The time for ${what} ran out. Give more --minutes.`);
  try {
    prey.until = after(0.2);
    const recordings = [...given, ...watched.flatMap(({ served }) => scriptsOf(served))];
    const { knowledge, traffic } = await explore(prey, host, { recordings, running, seed });
    inTime('learning the routes');
    for (const route of prey.streams) knowledge.examples.delete(route);
    job.emit({ type: 'traffic_learnt', ...traffic });

    prey.close();
    prey.until = after(0.05);
    await dropSlowExamples(prey.send, knowledge);

    prey.close();
    prey.until = after(0.15);
    const resources = await findResources(prey.send, knowledge);
    const [properties, chaos]: [Suspect[], Suspect[]] = [[], []];
    const filled: [Resource, Script][] = [];
    for (const resource of resources) {
      prey.refreshAfter(0);
      const { suspects, changes, texts } = await readBack(prey.send, resource);
      properties.push(...suspects);
      chaos.push(...onResource(host, resource, changes));
      filled.push([resource, several(resource, texts[0])]);
    }
    if (methods.includes('properties')) properties.push(...(await readSuspects(prey, knowledge, filled)));
    inTime('writing and reading back');

    prey.close();
    prey.until = after(0.05);
    const leaks = methods.includes('chaos') ? await memorySuspects(prey, host, knowledge) : [];
    inTime('measuring memory');
    return { knowledge, resources, troubles, properties, leaks, chaos: [...chaos, ...onRoutes(knowledge)] };
  } finally {
    prey.close();
  }
}
