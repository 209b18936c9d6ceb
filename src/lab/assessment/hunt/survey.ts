// The start of a hunt, on one copy: learns the app's routes and resources, and which suspects are worth a check.
import type { Baseline } from '../../../contract/host.ts';
import type { Method } from '../../../contract/hunt.ts';
import { CopyFailure, explore, watchSuites, type MutantCopy } from '../../engine/index.ts';
import { scriptsOf, type AppKnowledge, type Recording, type Script } from '../../source/index.ts';
import { disconnectSuspects, resourceFaultSuspects } from './chaos.ts';
import { FuzzTarget, type AppFailure } from './fuzz-target.ts';
import { memorySuspects } from './memory.ts';
import { createSeveral, readSuspects } from './properties.ts';
import { readBack } from './read-back.ts';
import { findResources, type Resource } from './resources.ts';
import { dropSlowExamples } from './slow-examples.ts';
import type { Suspect } from './suspect.ts';

export interface AppSurvey {
  knowledge: AppKnowledge;
  resources: Resource[];
  /** The failures that the app had during the survey, for the fuzzer to follow up. */
  failures: AppFailure[];
  properties: Suspect[];
  chaos: Suspect[];
  /** Undefined unless the app runs on Node, where its memory can be measured. */
  leaks: Suspect[] | undefined;
}

interface SurveyOptions {
  baseline?: Baseline;
  given: Recording[];
  seed: string;
  methods: Method[];
  /** Returns the time at which this share of the hunt's remaining time will have passed. */
  deadlineFor: (share: number) => number;
}

const MAX_TROUBLES = 500;

export async function surveyApp(
  mutantCopy: MutantCopy,
  { baseline, given, seed, methods, deadlineFor }: SurveyOptions,
): Promise<AppSurvey> {
  const { host, job } = mutantCopy.copy.bench;
  const watched = !baseline
    ? []
    : await watchSuites(mutantCopy, baseline).catch((error: unknown) => {
        if (!(error instanceof CopyFailure)) throw error;
        job.warn(
          'The suite fails while it is watched, so its requests are not used. Give some with --traffic.',
        );
        return [];
      });
  const { routes: running } = await mutantCopy.describe();
  const failures: AppFailure[] = [];
  const target = new FuzzTarget(
    mutantCopy.copy,
    (failure) => void (failures.length < MAX_TROUBLES && failures.push(failure)),
  );
  const warnIfOutOfTime = (what: string) =>
    Date.now() > target.until && job.warn(`The time for ${what} ran out. Give more --minutes.`);
  try {
    target.until = deadlineFor(0.2);
    const recordings = [...given, ...watched.flatMap(({ served }) => scriptsOf(served))];
    const { knowledge, traffic } = await explore(target, host, { recordings, running, seed });
    warnIfOutOfTime('learning the routes');
    for (const route of target.streams) knowledge.examples.delete(route);
    job.emit({ type: 'traffic_learnt', ...traffic });

    target.close();
    target.until = deadlineFor(0.05);
    await dropSlowExamples(target.send, knowledge);

    target.close();
    target.until = deadlineFor(0.15);
    const resources = await findResources(target.send, knowledge);
    const [properties, chaos]: [Suspect[], Suspect[]] = [[], []];
    const filled: [Resource, Script][] = [];
    for (const resource of resources) {
      target.restartIfOlderThan(0);
      const { suspects, changes, texts } = await readBack(target.send, resource);
      properties.push(...suspects);
      chaos.push(...resourceFaultSuspects(host, resource, changes));
      filled.push([resource, createSeveral(resource, texts[0])]);
    }
    if (methods.includes('properties')) properties.push(...(await readSuspects(target, knowledge, filled)));
    warnIfOutOfTime('writing and reading back');

    target.close();
    target.until = deadlineFor(0.05);
    const leaks = methods.includes('chaos') ? await memorySuspects(target, host, knowledge) : [];
    warnIfOutOfTime('measuring memory');
    return {
      knowledge,
      resources,
      failures,
      properties,
      leaks,
      chaos: [...chaos, ...disconnectSuspects(knowledge)],
    };
  } finally {
    target.close();
  }
}
